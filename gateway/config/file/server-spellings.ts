// The ways in which other products write a server, put into Toolbay's own.
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Path, Place } from '../place.js';
import { OAUTH_KEYS, SERVER_KEYS } from '../server-shape.js';
import { flag, LONGEST_TIMER_MS } from '../shapes.js';
import type { ForeignKeys } from './foreign-keys.js';

/** Our key, and what others call it. Where an entry has several, the first counts. */
const SYNONYMS: Record<string, string[]> = {
  type: ['type', 'transport', 'transportType'],
  url: ['httpUrl', 'serverUrl', 'url'],
  headers: ['headers', 'http_headers'],
  includeTools: ['includeTools', 'enabled_tools', 'enabledTools'],
  excludeTools: ['excludeTools', 'disabled_tools', 'disabledTools'],
};

/** Keys with no counterpart of ours, which are still honoured. */
const EXTRAS = ['enabled', 'envFile', 'env_vars', 'env_http_headers', 'bearer_token_env_var', 'tool_timeout_sec'];

const KNOWN = [...new Set([...SERVER_KEYS, ...Object.values(SYNONYMS).flat(), ...EXTRAS])];

const TRANSPORTS = new Map([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['command', 'stdio'],
  ['http', 'http'],
  ['https', 'http'],
  ['remote', 'http'],
  ['streamable', 'http'],
  ['streamablehttp', 'http'],
  ['httpstream', 'http'],
  ['sse', 'sse'],
  ['httpsse', 'sse'],
]);

export interface RespeltServer {
  /** Our keys and the extras. */
  entry: JsonObject;
  /** Finds each of them where it was written. */
  place: Place;
}

export function isServerLike(value: unknown): boolean {
  return isJsonObject(value) && ['command', ...(SYNONYMS.url ?? [])].some((key) => typeof value[key] === 'string');
}

/** Other clients keep more under `oauth`, such as the port of their own callback. */
function respellOAuth(
  { enabled, scope, ...written }: JsonObject,
  place: Place,
  foreign: ForeignKeys,
): JsonObject | false {
  const kept: JsonObject = { scopes: scope };
  for (const [key, value] of Object.entries(written)) {
    if (OAUTH_KEYS.includes(key)) kept[key] = value ?? undefined;
    else foreign.judge(key, OAUTH_KEYS, place.at(key));
  }
  return enabled !== false && kept;
}

export function respellServer(written: JsonObject, writtenPlace: Place, foreign: ForeignKeys): RespeltServer {
  const given = new Map<string, { value: unknown; path: Path }>();
  const gather = (object: JsonObject, above: string[]): void => {
    for (const [key, value] of Object.entries(object)) {
      // Cline may keep the connection's keys one level down.
      if (key === 'transport' && isJsonObject(value)) gather(value, [...above, key]);
      else if (!KNOWN.includes(key))
        foreign.judge(
          key,
          KNOWN,
          above.reduce((at, step) => at.at(step), writtenPlace),
        );
      else if (value !== null) given.set(key, { value, path: [...above, key] });
    }
  };
  gather(written, []);

  const entry: JsonObject = {};
  const spellings = new Map<string, Path>();
  for (const ours of [...SERVER_KEYS, ...EXTRAS]) {
    const [first, ...others] = (SYNONYMS[ours] ?? [ours]).flatMap((key) => given.get(key) ?? []);
    if (!first) continue;
    entry[ours] = first.value;
    spellings.set(ours, first.path);
    for (const { value, path } of others) {
      // No tool that either list hides may show.
      if (ours === 'excludeTools' && Array.isArray(entry[ours])) entry[ours] = entry[ours].concat(value);
      else foreign.passOver(path.join('.'));
    }
  }

  const { enabled, tool_timeout_sec: seconds, ...rest } = entry;
  const place = writtenPlace.spelt(spellings);
  if (typeof rest.type === 'string') {
    rest.type = TRANSPORTS.get(rest.type.toLowerCase().replace(/[^a-z]/g, '')) ?? rest.type;
  }
  if (isJsonObject(rest.oauth)) rest.oauth = respellOAuth(rest.oauth, place.at('oauth'), foreign);
  // Elsewhere this is the key itself, where ours asks each user for one.
  if (typeof rest.apiKey === 'string') {
    foreign.passOver('apiKey');
    rest.apiKey = undefined;
  }
  if (given.has('httpUrl')) rest.type ??= 'http';
  if (flag(enabled ?? true, place.at('enabled')) === false) rest.disabled = true;
  if (typeof seconds !== 'object' && Number(seconds) > 0)
    rest.timeoutMs ??= Math.min(Math.ceil(Number(seconds) * 1000), LONGEST_TIMER_MS);
  else if (seconds !== undefined) place.at('tool_timeout_sec').fail('must be a number of seconds above 0.');
  return { entry: rest, place };
}
