import { nearMiss } from '../near-miss.js';
import type { Place } from '../place.js';
import { failUnknownKey } from '../shapes.js';

/** Other products' keys that are a slip away from one of ours. */
const LOOKALIKES = new Set(['timeout', 'oauth', 'auth', 'api_key', 'locale', 'dev', 'tcp', 'prefs']);

/** Collects the keys that belong to other products, and reports those that look like a slip for one of ours. */
export class ForeignKeys {
  private readonly keys = new Set<string>();

  passOver(key: string): void {
    this.keys.add(key);
  }

  judge(key: string, ours: readonly string[], place: Place): void {
    // JSON has no comments, so people write "_args" or "//".
    if (/^[_$/#]/.test(key)) return;
    if (!LOOKALIKES.has(key) && nearMiss(key, ours)) failUnknownKey(key, ours, place.at(key));
    else this.passOver(key);
  }

  note(): string | undefined {
    const keys = [...this.keys];
    const rest = keys.length > 30 ? ` and ${keys.length - 30} more` : '';
    return keys.length > 0
      ? `Passed over keys that Toolbay does not use: ${keys.slice(0, 30).join(', ')}${rest}.`
      : undefined;
  }
}
