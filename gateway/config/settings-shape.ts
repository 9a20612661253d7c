// Every top-level key but the servers. A new key is one line in `settingKeys`.
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { DEFAULT_WARN_ABOVE } from '../../core/enablement.js';
import type { JsonObject } from '../../core/json.js';
import { DEFAULT_MAX_NAME_LENGTH } from '../../core/names.js';
import { auth, hasSignIn } from './auth-shape.js';
import { inWrittenOrder, Reporter } from './findings.js';
import { checkGroupKinds } from './group-kinds.js';
import { LOCAL_LIMITS, limits } from './limits-shape.js';
import { llm } from './llm-shape.js';
import { platformFolders } from './locations.js';
import { object, optional, withDefault } from './object-shapes.js';
import { origin, origins } from './origin-shape.js';
import { parseValidKeys } from './parse-shape.js';
import { policy } from './policy-shape.js';
import { sharedProfiles } from './profiles-shape.js';
import { record } from './record-shape.js';
import { toolChangeRule } from './server-shape.js';
import { databaseUrl, encryptionKeys } from './storage-shape.js';
import { ui } from './ui-shape.js';
import { valueAt } from './value-at.js';
import { anyText, flag, flagOr, listOf, must, oneOf, text, texts, webAddress, wholeNumber } from './value-shapes.js';

const MOST_HOOK_MODULES = 100;

export const PACK_NAMES = ['reminders', 'memory', 'reports', 'search', 'ui'] as const;

const builtins = listOf(oneOf(PACK_NAMES));
const hookModules = texts.check(z.maxLength(MOST_HOOK_MODULES, `must have at most ${MOST_HOOK_MODULES} items.`));

const publicUrl = webAddress.check(
  must((address) => {
    const { origin, pathname, href } = new URL(address);
    return href === origin + pathname;
  }, 'must have no query, fragment or password.'),
  z.overwrite((address: string) => new URL(address).href.replace(/\/+$/, '')),
);

const reports = object({ fonts: optional(texts, "Font files for characters that a PDF's own fonts lack.") });

const search = object({
  searxngUrl: optional(webAddress, 'A SearXNG instance. This or `braveApiKey` unlocks the pack.'),
  braveApiKey: optional(anyText, 'A Brave Search key.'),
  braveUrl: optional(webAddress, "Another address for Brave's API."),
  allowPrivateAddresses: optional(
    flagOr('a list of origins', listOf(origin)),
    'Private origins whose pages the pack may read, as `["http://wiki.internal"]`, or `true` for all. Default: none.',
  ),
}).check(
  must(
    ({ searxngUrl, braveApiKey }) => !(searxngUrl && braveApiKey),
    'has both searxngUrl and braveApiKey. Remove one.',
  ),
);

const memory = object({
  apiKey: optional(anyText, 'Unlocks the pack. Default: the variable `SUPERMEMORY_API_KEY`.'),
  baseUrl: optional(webAddress, "Another address for Supermemory's API."),
});

export const settingKeys = {
  builtins: withDefault(builtins, [], 'Packs of built-in tools.'),
  auth: optional(
    auth,
    'How users sign in. A config file with neither `auth.secret` nor `auth.issuer` is in local mode.',
  ),
  origins: withDefault(
    origins,
    [],
    'Pages that may embed: `["https://app.example"]`, or with scopes `{ "https://app.example": ["read"] }`. Exact origins, no wildcards.',
  ),
  local: optional(
    flag,
    'Local mode: one user, no sign-in, loopback only. Default: `true` in a config file with no `auth`, and `false` in `createGateway`.',
  ),
  data: optional(text, "The data folder. `--data` comes first. Default: the platform's."),
  database: optional(
    databaseUrl,
    'A `postgres://` address, which replicas can share. It needs `encryptionKeys`. Default: SQLite in the data folder.',
  ),
  encryptionKeys: optional(
    encryptionKeys,
    'Keys of at least 32 characters for secrets at rest. The first encrypts; the others only decrypt. Default, with SQLite: a key file in the data folder.',
  ),
  allowPrivateAddresses: withDefault(
    flag,
    false,
    'Outside local mode, lets servers added through the API reach loopback, private and link-local addresses.',
  ),
  maxNameLength: withDefault(wholeNumber(20, 128), DEFAULT_MAX_NAME_LENGTH, 'The longest exposed tool name.'),
  warnAbove: withDefault(
    wholeNumber(0),
    DEFAULT_WARN_ABOVE,
    'More tools on than this shows the "Too many tools" warning.',
  ),
  onToolChange: withDefault(
    toolChangeRule,
    'mark',
    '`hold` keeps a new or changed tool off until its user accepts it.',
  ),
  limits: withDefault(limits, {}, 'The most that a request, a server or a user may take.'),
  ui: optional(ui, "The `ui` pack's root folder and limits."),
  policy: withDefault(
    policy,
    {},
    'Who sees which servers, tools that are forced on or off or must ask first, and who may add servers.',
  ),
  sharedProfiles: optional(sharedProfiles, 'Profiles that every user can use and copy, by name.'),
  hookModules: withDefault(
    hookModules,
    [],
    "ES modules that each default-export a hook. A path starts at the config file's folder, or in `createGateway` at the working folder. Only Toolbay's own config may have this key.",
  ),
  publicUrl: optional(
    publicUrl,
    "The gateway's address as browsers and clients reach it, with its sub-path. OAuth needs it behind a proxy. Default: from each request.",
  ),
  signInPage: optional(
    webAddress,
    'A page of yours with `<mcp-sign-in>`, where a call that needs a sign-in sends the user. Default: the console.',
  ),
  approvalPage: optional(
    webAddress,
    'A page of yours with `<tool-approval>`, where a call that needs approval sends the user. Default: the console.',
  ),
  llm: optional(
    llm,
    'The OpenAI-compatible model behind `/api/llm`. With neither `baseUrl` nor `apiKey` there is none.',
  ),
  reports: optional(reports, "The `reports` pack's fonts."),
  search: optional(search, "The `search` pack's provider."),
  logRequests: withDefault(oneOf(['failed', 'all']), 'failed', 'Which requests get a line in the log.'),
  record: withDefault(record, true, 'The record of calls. `false` is short for `{ "enabled": false }`.'),
  metrics: withDefault(flag, false, 'Serves Prometheus metrics at `/api/metrics`.'),
  tracing: withDefault(flag, false, 'Makes OpenTelemetry spans, with whatever SDK the process has registered.'),
  memory: withDefault(memory, {}, "The `memory` pack's Supermemory account."),
};

export const SETTING_KEYS: readonly string[] = Object.keys(settingKeys);

export const settings = object(settingKeys);

export interface ConfigSettings extends z.output<typeof settings> {
  local: boolean;
  data: string;
}

/** The checks that involve several keys. They look at what was given, so that another fault does not hide them. */
function checkAcrossKeys(given: JsonObject, read: z.output<typeof settings>, reporter: Reporter): void {
  if (read.local && hasSignIn(given.auth)) {
    const key = valueAt(given, ['auth', 'secret']) === undefined ? 'issuer' : 'secret';
    reporter.at('local').fail(`cannot be true together with auth.${key}: local mode has no sign-in. Remove one.`);
  }
  if (read.database && [given.encryptionKeys ?? []].flat().length === 0) {
    reporter
      .at('database')
      .failKey('needs "encryptionKeys" too, the same on every replica. Make one with: openssl rand -hex 32');
  }
}

/** Checks the settings and fills in their defaults. The result counts only when nothing was reported. */
export function readSettings(
  given: JsonObject,
  reporter: Reporter,
  variable: (name: string) => string | undefined,
  extraKinds?: readonly string[],
): ConfigSettings {
  const found = new Reporter();
  const { local = false, data = platformFolders().data, ...read } = parseValidKeys(settings, given, found);
  checkAcrossKeys(given, { local, ...read }, found);
  checkGroupKinds(given, found, extraKinds);
  reporter.add(inWrittenOrder(found.findings, given));
  const localLimits = Object.entries(local ? LOCAL_LIMITS : {}).filter(([key]) => !valueAt(given, ['limits', key]));
  const { apiKey: givenKey, ...memory } = read.memory;
  const apiKey = givenKey || variable('SUPERMEMORY_API_KEY');
  return {
    local,
    data: resolve(data),
    ...read,
    builtins: [...new Set(read.builtins)],
    limits: { ...read.limits, ...Object.fromEntries(localLimits) },
    hookModules: read.hookModules.map((file) => resolve(file)),
    memory: { ...memory, ...(apiKey && { apiKey }) },
  };
}
