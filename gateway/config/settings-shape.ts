// Every top-level key but the servers. A new key is a line in `SETTING_SHAPES`, a default in `readSettings`, and
// its types in options.ts and types.ts.
import { resolve } from 'node:path';
import { DEFAULT_WARN_ABOVE } from '../../core/enablement.js';
import { isJsonObject } from '../../core/json.js';
import { DEFAULT_MAX_NAME_LENGTH } from '../../core/names.js';
import { SCOPES } from '../../core/scopes.js';
import { auth as authShape, namesSignIn } from './auth-shape.js';
import { checkPolicyGroups, checkProfileGroups } from './group-kinds.js';
import { DEFAULT_LIMITS, LOCAL_LIMITS } from './limits.js';
import { llm } from './llm-shape.js';
import { platformFolders } from './locations.js';
import type { Place } from './place.js';
import { policy } from './policy-shape.js';
import { sharedProfiles } from './profiles-shape.js';
import { DEFAULT_RECORD, record } from './record-shape.js';
import {
  anyText,
  expected,
  type FieldShapes,
  fields,
  flag,
  LONGEST_TIMER_MS,
  listOf,
  mapOf,
  oneOf,
  type Shape,
  text,
  webAddress,
  wholeNumber,
} from './shapes.js';
import { databaseUrl, encryptionKeys } from './storage-shape.js';
import type { Config, Limits } from './types.js';
import { uiShape } from './ui-shape.js';

export type Settings = Omit<Config, 'mcpServers'>;

const MAY_BE_ZERO: readonly string[] = ['serversPerUser', 'firstListWaitMs', 'drainMs'];

const scopes = listOf(oneOf(SCOPES));

const publicUrl: Shape<string> = (value, place) => {
  const read = webAddress(value, place);
  if (read === undefined) return undefined;
  const { origin, pathname, href } = new URL(read);
  return href === origin + pathname
    ? href.replace(/\/+$/, '')
    : place.fail('must have no query, fragment or password.');
};

/** Gives the origin as a browser sends it. */
function readOrigin(written: string, place: Place): string | undefined {
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (written.includes('*')) return place.fail('must name one exact origin. Wildcards are not supported.');
  if (!url?.host) return place.fail('must be an origin with its scheme, such as https://app.example.');
  const origin = `${url.protocol}//${url.host}`;
  return url.href.replace(/\/$/, '') === origin ? origin : place.fail(`must be an origin alone: write ${origin}.`);
}

const originList = listOf((value, place) => {
  const written = text(value, place);
  return written === undefined ? undefined : readOrigin(written, place);
});
const originMap = mapOf((value, place) => (value === null ? null : scopes(value, place)), readOrigin);

const origins: Shape<Config['origins']> = (value, place) => {
  if (isJsonObject(value)) return originMap(value, place);
  if (!Array.isArray(value)) return expected('a list of origins, or an object of origins and scopes', value, place);
  return Object.fromEntries((originList(value, place) ?? []).map((origin) => [origin, null]));
};

const searchFields = fields<NonNullable<Config['search']>>({
  searxngUrl: webAddress,
  braveApiKey: anyText,
  braveUrl: webAddress,
  allowPrivateAddresses: (value, place) => (Array.isArray(value) ? originList : flag)(value, place),
});

const search: typeof searchFields = (value, place) => {
  const read = searchFields(value, place);
  return read?.searxngUrl && read.braveApiKey ? place.fail('has both searxngUrl and braveApiKey. Remove one.') : read;
};

const limitShapes = Object.fromEntries(
  Object.keys(DEFAULT_LIMITS).map((key) => [
    key,
    wholeNumber(MAY_BE_ZERO.includes(key) ? 0 : 1, key.endsWith('Ms') ? LONGEST_TIMER_MS : undefined),
  ]),
) as FieldShapes<Limits>;

type GivenSettings = Omit<Settings, 'limits'> & { limits: Partial<Limits> };

const SETTING_SHAPES: FieldShapes<GivenSettings> = {
  builtins: listOf(oneOf(['reminders', 'memory', 'reports', 'search', 'ui'])),
  auth: authShape,
  origins,
  local: flag,
  data: text,
  database: databaseUrl,
  encryptionKeys,
  allowPrivateAddresses: flag,
  maxNameLength: wholeNumber(20, 128),
  warnAbove: wholeNumber(0),
  onToolChange: oneOf(['mark', 'hold']),
  limits: fields(limitShapes),
  ui: uiShape,
  policy,
  sharedProfiles,
  hookModules: (value, place) =>
    Array.isArray(value) && value.length > 100
      ? place.fail('must have at most 100 items.')
      : listOf(text)(value, place),
  publicUrl,
  signInPage: webAddress,
  approvalPage: webAddress,
  llm,
  reports: fields<NonNullable<Config['reports']>>({ fonts: listOf(text) }),
  search,
  logRequests: oneOf(['failed', 'all']),
  record,
  metrics: flag,
  tracing: flag,
  memory: fields<Config['memory']>({ apiKey: anyText, baseUrl: webAddress }),
};

export const SETTING_KEYS: readonly string[] = Object.keys(SETTING_SHAPES);

export const settingFields: Shape<Partial<GivenSettings>> = fields(SETTING_SHAPES);

/** Checks the settings and fills in their defaults. The result counts only when nothing was reported. */
export function readSettings(
  value: unknown,
  place: Place,
  variable: (name: string) => string | undefined,
  extraKinds?: readonly string[],
): Settings {
  const given = settingFields(value, place) ?? {};
  const local = given.local ?? false;
  const auth = isJsonObject(value) && isJsonObject(value.auth) ? value.auth : {};
  if (local && namesSignIn(auth)) {
    const key = auth.secret === undefined ? 'issuer' : 'secret';
    place.at('local').fail(`cannot be true together with auth.${key}: local mode has no sign-in. Remove one.`);
  }
  if (given.database && !(isJsonObject(value) && [value.encryptionKeys ?? []].flat().length > 0)) {
    place
      .at('database')
      .failKey('needs "encryptionKeys" too, the same on every replica. Make one with: openssl rand -hex 32');
  }
  for (const [key, check] of [
    ['policy', checkPolicyGroups],
    ['sharedProfiles', checkProfileGroups],
  ] as const) {
    for (const found of check(isJsonObject(value) && value[key], extraKinds))
      place.findings.push({ ...found, path: [key, ...found.path] });
  }
  const { apiKey: givenKey, ...memory } = given.memory ?? {};
  const apiKey = givenKey || variable('SUPERMEMORY_API_KEY');
  return {
    builtins: [...new Set(given.builtins)],
    ...(given.auth && { auth: given.auth }),
    origins: given.origins ?? {},
    local,
    data: resolve(given.data ?? platformFolders().data),
    ...(given.database && { database: given.database }),
    ...(given.encryptionKeys && { encryptionKeys: given.encryptionKeys }),
    allowPrivateAddresses: given.allowPrivateAddresses ?? false,
    maxNameLength: given.maxNameLength ?? DEFAULT_MAX_NAME_LENGTH,
    warnAbove: given.warnAbove ?? DEFAULT_WARN_ABOVE,
    onToolChange: given.onToolChange ?? 'mark',
    limits: { ...(local ? LOCAL_LIMITS : DEFAULT_LIMITS), ...given.limits },
    ...(given.ui && { ui: given.ui }),
    policy: given.policy ?? {},
    ...(given.sharedProfiles && { sharedProfiles: given.sharedProfiles }),
    hookModules: (given.hookModules ?? []).map((file) => resolve(file)),
    ...(given.publicUrl && { publicUrl: given.publicUrl }),
    ...(given.signInPage && { signInPage: given.signInPage }),
    ...(given.approvalPage && { approvalPage: given.approvalPage }),
    ...(given.llm && { llm: given.llm }),
    ...(given.reports && { reports: given.reports }),
    ...(given.search && { search: given.search }),
    logRequests: given.logRequests ?? 'failed',
    record: given.record ?? DEFAULT_RECORD,
    metrics: given.metrics ?? false,
    tracing: given.tracing ?? false,
    memory: { ...memory, ...(apiKey && { apiKey }) },
  };
}
