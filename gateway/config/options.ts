import type { Scope } from '../../core/scopes.js';
import type { LlmOptions } from './llm-shape.js';
import type { AuthConfig, CommandServerConfig, Config, Limits, PackName, RemoteServerConfig } from './types.js';

type AsGiven<Server extends { type: string }> = Omit<Server, 'type' | 'problem' | 'secrets' | 'instance'> & {
  /** Follows from `url` or `command` when absent. */
  type?: Server['type'];
};

export type ServerOptions = AsGiven<RemoteServerConfig> | AsGiven<CommandServerConfig>;

/** The config's keys, as a program passes them. `${…}` is not expanded here. */
export interface ConfigOptions {
  /** The servers that every user gets, by id. */
  mcpServers?: Record<string, ServerOptions>;
  /** Packs of gateway-side tools. Default: none. */
  builtins?: readonly PackName[];
  auth?: AuthConfig;
  /** Pages that may embed: a list of origins, or each origin with its scopes. */
  origins?: readonly string[] | Record<string, readonly Scope[] | null>;
  /** One user, no sign-in, loopback only. */
  local?: boolean;
  /** The data folder. Default: the platform's. */
  data?: string;
  /** A `postgres://` address, which several replicas can share. Default: SQLite in the data folder. */
  database?: string;
  /** The first seals secrets at rest; the others only open them. Default, with SQLite: a key file in the data folder. */
  encryptionKeys?: readonly string[];
  /** Lets servers added through the API reach loopback, private and link-local addresses outside local mode. */
  allowPrivateAddresses?: boolean;
  /** The longest exposed tool name, 20 to 128. Default: 50. */
  maxNameLength?: number;
  /** More tools on than this is `tooMany`. Default: 40. */
  warnAbove?: number;
  /** `hold` keeps a new or changed tool off until its user accepts it. Default: `mark`. */
  onToolChange?: Config['onToolChange'];
  limits?: Partial<Limits>;
  /** Which roles see which servers, tools forced on or off, and whether users may add servers. */
  policy?: Config['policy'];
  /** Profiles that every user can use and copy, by name. */
  sharedProfiles?: Config['sharedProfiles'];
  /** Paths of ES modules that each default-export a hook, from the working folder. Default: none. */
  hookModules?: readonly string[];
  /** The gateway's address as browsers and clients reach it, sub-path included. OAuth needs it behind a proxy. */
  publicUrl?: string;
  /** A page of yours with `<mcp-sign-in>`, where a call that needs a sign-in sends the user. Default: the console. */
  signInPage?: string;
  /** A page of yours with `<tool-approval>`, where a call that needs approval sends the user. Default: the console. */
  approvalPage?: string;
  /** The OpenAI-compatible model behind `/api/llm`. Default: none. */
  llm?: LlmOptions;
  /** Which requests get a line in the log. Default: `failed`. */
  logRequests?: Config['logRequests'];
  /** The record of calls. Default: on, for 30 days, without arguments. */
  record?: boolean | Partial<Config['record']>;
  /** Serves Prometheus metrics at `/api/metrics`. */
  metrics?: boolean;
  /** Makes OpenTelemetry spans, with whatever SDK the process has registered. */
  tracing?: boolean;
  /** The `reports` pack's extra fonts. */
  reports?: Config['reports'];
  /** The `search` pack's provider: a SearXNG instance or a Brave Search key. */
  search?: Config['search'];
  /** The `ui` pack's root folder and limits. */
  ui?: Config['ui'];
  /** The `memory` pack's Supermemory account. `apiKey` defaults to SUPERMEMORY_API_KEY. */
  memory?: Config['memory'];
}
