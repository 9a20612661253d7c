import { nearMiss } from '../near-miss.js';
import { failUnknownKey, type Place } from '../place.js';
import { isComment } from './sections.js';

/** Other products' keys that are a slip away from one of ours. */
const LOOKALIKES = new Set(['timeout', 'oauth', 'auth', 'api_key', 'locale', 'dev', 'tcp', 'prefs', 'projects']);

/** Collects the keys that belong to other products, and reports those that look like a slip for one of ours. */
export class ForeignKeys {
  readonly keys = new Set<string>();

  passOver(key: string): void {
    if (!isComment(key)) this.keys.add(key);
  }

  judge(key: string, ours: readonly string[], place: Place): void {
    if (!isComment(key) && !LOOKALIKES.has(key) && nearMiss(key, ours)) failUnknownKey(key, ours, place.at(key));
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
