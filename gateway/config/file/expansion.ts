import { isAbsolute } from 'node:path';
import type { JsonObject } from '../../../core/json.js';
import type { Finding, Place } from '../place.js';
import { mapStrings } from '../value-at.js';
import { expandPlaceholders } from './placeholders.js';
import { type WhenUnset, withBraces } from './products/product.js';
import { isSecretName, looksGenerated } from './secrets.js';
import { ownValue, type Surroundings, type Variables } from './surroundings.js';

/** A value that can hardly be meant as anything but a variable. */
const LONE_BARE_VARIABLE = /^(?:Bearer )?\$([A-Z_][A-Z\d_]+)$/;
const USER_VARIABLE = /^user\.(?:id|org)$/;
const NEVER_SECRET = /^(HOME|USER|USERNAME|PATH|PWD|LANG|TZ|PORT|HOST|NODE_ENV)$/;

/** Fills in the placeholders of one server, or of the settings, and keeps what it learns on the way. */
export class Expansion {
  /** Placeholders that have no value. Each cause ends in a way out that lacks its full stop. */
  readonly unset: Finding[] = [];
  readonly secrets = new Set<string>();
  /** The server's own `env` and `envFile`, which come before the gateway's. */
  own: Variables = {};
  /** Set while an unset variable is no obstacle. */
  whenUnset?: WhenUnset;

  constructor(private readonly surroundings: Surroundings) {}

  /** `sensitive` text (a header, an environment variable) takes every variable in it for a secret. */
  text(text: string, place: Place, sensitive = false): string {
    const lone = sensitive ? LONE_BARE_VARIABLE.exec(text)?.[1] : undefined;
    const bare = lone !== undefined && this.lookUp(lone) !== undefined;
    return expandPlaceholders(bare ? withBraces(text) : text, {
      variable: (name) => {
        // These are filled in for each request.
        if (USER_VARIABLE.test(name) && place.path.at(-2) === 'headers') return `\${${name}}`;
        const folder = this.surroundings.folder(name);
        if (folder !== undefined) return folder;
        const value = this.lookUp(name);
        if (value === undefined) return this.whenUnset === 'empty' ? '' : undefined;
        const plain = NEVER_SECRET.test(name) || isAbsolute(value);
        if (isSecretName(name) || looksGenerated(value) || (sensitive && !plain)) this.secrets.add(value);
        return value;
      },
      file: (path) => {
        const content = this.surroundings.readText(path).trim();
        this.secrets.add(content);
        return content;
      },
      missing: (cause, variable) => {
        if (variable && this.whenUnset) return;
        this.unset.push({ path: place.path, cause, variable });
      },
    });
  }

  /** Every string in a value. */
  deep(value: unknown, place: Place): unknown {
    return mapStrings(value, (text, path) => this.text(text, place.at(...path)));
  }

  lookUp(name: string): string | undefined {
    return ownValue(this.own, name) ?? this.surroundings.variable(name);
  }
}

/** Fills in the settings' placeholders, and makes `data` absolute. One that has no value is reported. */
export function expandSettings(given: JsonObject, place: Place, surroundings: Surroundings): JsonObject {
  const expansion = new Expansion(surroundings);
  const settings: JsonObject = {};
  for (const [key, written] of Object.entries(given)) {
    const before = expansion.unset.length;
    const value = expansion.deep(written ?? undefined, place.at(key));
    // A setting with an unfilled placeholder would be reported a second time, as a wrong value.
    if (expansion.unset.length === before) settings[key] = value;
  }
  place.add(expansion.unset.map(({ path, cause }) => ({ path, cause: `${cause}.` })));
  if (typeof settings.data === 'string' && settings.data !== '') settings.data = surroundings.path(settings.data);
  return settings;
}
