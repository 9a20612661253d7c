// Which of a file's top-level keys are Toolbay's settings. In Toolbay's own file all are. Another product's file may
// have been given some of ours by hand, but a key of that product is never taken for one.
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { Reporter } from '../findings.js';
import { nearMiss } from '../near-miss.js';
import { parse } from '../parse-shape.js';
import { POLICY_KEYS } from '../policy-shape.js';
import { SETTING_KEYS, settings } from '../settings-shape.js';
import { objectAt, ownValue } from '../value-at.js';
import type { IgnoredKeys } from './ignored-keys.js';
import type { Product } from './products/index.js';
import { isComment, isServerLike, SECTION_KEYS, SERVER_ROOT_KEYS } from './sections.js';

/** Names that no other product uses. The rest are common words, such as `ui` and `data`. */
const DISTINCTIVE_KEYS = SETTING_KEYS.filter((key) => key === 'builtins' || /[A-Z]/.test(key));
/** Settings that forbid something. With one of these keys inside, they count as ours however wrong the rest is. */
const RESTRICTING_KEYS: Record<string, readonly string[]> = { auth: ['secret', 'issuer'], policy: POLICY_KEYS };

function isSurelyOurs(key: string, value: unknown): boolean {
  const innerKeys = ownValue(RESTRICTING_KEYS, key);
  if (!innerKeys) return DISTINCTIVE_KEYS.includes(key) && (typeof value === 'string' || looksOurs(key, value));
  return isJsonObject(value) && Object.keys(value).some((inner) => nearMiss(inner, innerKeys));
}

/** Whether a value is of the setting's kind and has none but its keys. It may still be wrong in detail. */
function looksOurs(key: string, value: unknown): boolean {
  if (typeof value === 'object' && Object.keys(value ?? {}).length === 0) return false;
  if (typeof value === 'string' && value.includes('${')) return true;
  const reporter = new Reporter();
  parse(settings, { [key]: value }, reporter);
  return reporter.findings.every(
    ({ path, cause }) => path.length > 1 && !cause.startsWith('is not a setting. Use one of'),
  );
}

function checkOwnKeys(root: JsonObject, reporter: Reporter, ignored: IgnoredKeys): void {
  for (const key of Object.keys(root)) {
    if (SETTING_KEYS.includes(key) || SERVER_ROOT_KEYS.includes(key)) continue;
    ignored.check(key, [...SECTION_KEYS, ...SETTING_KEYS], reporter);
  }
  for (const key of Object.keys(objectAt(root, ['mcp']))) {
    if (!['servers', 'allowed', 'excluded'].includes(key)) ignored.check(key, ['servers'], reporter.at('mcp'));
  }
}

export function pickSettings(
  root: JsonObject,
  product: Product,
  reporter: Reporter,
  ignored: IgnoredKeys,
): { given: JsonObject; notes: string[] } {
  if (product.name === 'toolbay') {
    checkOwnKeys(root, reporter, ignored);
    return { given: Object.fromEntries(Object.entries(root).filter(([key]) => SETTING_KEYS.includes(key))), notes: [] };
  }
  // Among a product's own settings, a common name is ours only if the file also has a setting that is surely ours.
  const takesCommonNames =
    !product.hasSettings || SETTING_KEYS.some((key) => key in root && isSurelyOurs(key, root[key]));
  const read = [...SERVER_ROOT_KEYS, ...(product.sections?.(root) ?? []).map(([key]) => key)];
  const given: JsonObject = {};
  const notes: string[] = [];
  for (const [key, value] of Object.entries(root)) {
    if (read.includes(key) || isComment(key)) continue;
    if (key === 'hookModules') {
      // A hook runs inside the gateway, for every user. Ignoring the key instead could drop a hook that forbids calls.
      reporter
        .at(key)
        .failKey(
          `is read only from Toolbay's own config, and this file is ${product.title}'s. Set it in toolbay.json.`,
        );
      continue;
    }
    const meant = nearMiss(key, SETTING_KEYS);
    const fits = meant !== undefined && looksOurs(meant, value);
    const isOurs = meant !== undefined && (isSurelyOurs(meant, value) || (fits && takesCommonNames));
    const holdsServers = isJsonObject(value) && Object.values(value).some(isServerLike);
    if (isOurs && meant === key) given[key] = value;
    else if (isOurs && (!product.hasSettings || Object.hasOwn(RESTRICTING_KEYS, meant)))
      ignored.check(key, SETTING_KEYS, reporter);
    else if (holdsServers && !product.hasSettings) ignored.check(key, SECTION_KEYS, reporter);
    else if (fits && meant === key) {
      notes.push(
        `"${key}" is not applied, because this file is ${product.title}'s. For Toolbay, set it in toolbay.json.`,
      );
    } else ignored.ignore(key);
  }
  return { given, notes };
}
