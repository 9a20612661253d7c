import type { ToolChangeRule } from '../../core/change-wire.js';
import type { Policy } from '../../core/policy.js';
import type { SharedProfile } from '../../core/profile-wire.js';
import type { Scope } from '../../core/scopes.js';
import type { ApiKeySettings, OAuthSettings } from '../../core/wire.js';
import type { AuthConfig } from './auth-shape.js';
import type { LlmConfig } from './llm-shape.js';
import type { RecordConfig } from './record-shape.js';
import type { UiConfig } from './ui-shape.js';

interface ServerSettings {
  title?: string;
  disabled?: boolean;
  /** How long a call may stay silent; progress starts the clock again. Default: `limits.callTimeoutMs`. */
  timeoutMs?: number;
  /** `false` keeps its tools' and prompts' bare names. */
  prefix?: boolean;
  /** One session (or process) for each connected client, for each user, or for all. A command must say, outside local mode. */
  session?: 'client' | 'user' | 'shared';
  /** Of all MCP clients, only those that were started in this folder, or below it, get the server. */
  project?: string;
  /** In its `project` it goes by this name, and takes the place of a server with that id. */
  alias?: string;
  /** The clients that `toolbay connect --move` took it from, with its name in each, as in `claude-code:db`. */
  movedFrom?: string[];
  /** Where a user's switches start: all on, all off, or on for the names that fit a pattern. */
  default?: 'on' | 'off' | string[];
  /** In place of the top level's. */
  onToolChange?: ToolChangeRule;
  /** Only tools whose original names fit one of these patterns exist. */
  includeTools?: string[];
  /** Tools whose original names fit one of these patterns do not exist. Wins over `includeTools`. */
  excludeTools?: string[];
  /** Why it cannot be started, such as an unset variable. Its group shows this. Never part of a user's input. */
  problem?: string;
  /** Values that came from variables, to be masked wherever this server's words are shown. Never part of input. */
  secrets?: string[];
}

export interface RemoteServerConfig extends ServerSettings {
  /** `http` tries Streamable HTTP and then the older SSE; `sse` tries them the other way round. */
  type: 'http' | 'sse';
  url: string;
  /** In the config, a value may hold `${user.id}` and `${user.org}`. */
  headers?: Record<string, string>;
  /** Every user signs in. When absent, they do if the server answers 401; `false` never offers it. */
  oauth?: boolean | OAuthSettings;
  /** Every user gives a key. */
  apiKey?: boolean | ApiKeySettings;
  /** Tells a server that was added through the API from an earlier one with its id and URL. Never part of input. */
  instance?: string;
}

export interface CommandServerConfig extends ServerSettings {
  type: 'stdio';
  command: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
}

export type ServerConfig = RemoteServerConfig | CommandServerConfig;

export interface Limits {
  /** The largest request body. */
  requestBytes: number;
  /** The largest message from a server. */
  resultBytes: number;
  toolsPerServer: number;
  /** Servers that one user, or one org, may add through the API. */
  serversPerUser: number;
  /** Stored rows of choices, in one set of switches. */
  choicesPerUser: number;
  profilesPerUser: number;
  /** Stored rows of choices, in all of a user's profiles together. */
  profileChoicesPerUser: number;
  /** MCP sessions; one more ends the one that was idle longest. */
  sessionsPerUser: number;
  /** Open event streams and MCP listening streams, on one replica. */
  streamsPerUser: number;
  callsPerSecond: number;
  callsInFlight: number;
  /** How long a call may stay silent, unless its server has a `timeoutMs`. */
  callTimeoutMs: number;
  /** Calls that wait for approval, on all replicas together. */
  approvalsPerUser: number;
  /** How long a call waits for the user's answer. */
  approvalWaitMs: number;
  /** How long it waits while no page is open and its client cannot ask. */
  approvalUnseenMs: number;
  /** For a caller that does not wait: how long the user has to answer, and then how long the answer is kept. */
  approvalKeepMs: number;
  /** How long a server may take to start and list its tools. */
  connectTimeoutMs: number;
  /** How long a first list waits for a server that has never been reached. */
  firstListWaitMs: number;
  /** How long an unused MCP client's session is kept. */
  sessionIdleMs: number;
  /** How long a user's unused session with a server is kept. */
  upstreamIdleMs: number;
  /** How long shutdown waits for running calls. */
  drainMs: number;
  /** The pause between keep-alive comments on an open stream. */
  heartbeatMs: number;
}

export type { AuthConfig };

export type PackName = 'reminders' | 'memory' | 'reports' | 'search' | 'ui';

/** The normal form: checked, variables expanded, paths absolute, defaults filled in. */
export interface Config {
  mcpServers: Record<string, ServerConfig>;
  builtins: PackName[];
  auth?: AuthConfig;
  /** Pages that may embed, by exact origin, with the scopes that each names (null when it names none). */
  origins: Record<string, Scope[] | null>;
  /** One user, no sign-in, loopback only. */
  local: boolean;
  /** The data folder. */
  data: string;
  /** PostgreSQL's address. Without it, SQLite in the data folder. */
  database?: string;
  /** The first seals secrets at rest; the others only open them. */
  encryptionKeys?: string[];
  /** Lets servers added through the API reach loopback, private and link-local addresses outside local mode. */
  allowPrivateAddresses: boolean;
  /** 20 to 128. */
  maxNameLength: number;
  /** More tools on than this is `tooMany`. */
  warnAbove: number;
  /** What becomes of a tool that is new or has changed, until its user accepts it. */
  onToolChange: ToolChangeRule;
  limits: Limits;
  record: RecordConfig;
  policy: Policy;
  /** Profiles that every user can use and copy, by name. Not `profiles`, which Codex's config has for its own. */
  sharedProfiles?: Record<string, SharedProfile>;
  /** The absolute paths of ES modules that each default-export a hook. */
  hookModules: string[];
  /** The gateway's address as browsers and clients reach it, with no final slash. */
  publicUrl?: string;
  /** Where a call that needs a sign-in sends the user, in place of the console. */
  signInPage?: string;
  /** Where a call that needs approval sends the user, in place of the console. */
  approvalPage?: string;
  /** The model behind `/api/llm`. */
  llm?: LlmConfig;
  /** Which requests get a line in the log. */
  logRequests: 'failed' | 'all';
  /** Serves Prometheus metrics. */
  metrics: boolean;
  /** Makes OpenTelemetry spans, with whatever SDK the process has registered. */
  tracing: boolean;
  /** The `reports` pack's font files, for characters that its own fonts lack. */
  reports?: { fonts?: string[] };
  /** The `search` pack's provider, and the private origins that it may read, or `true` for all. */
  search?: { searxngUrl?: string; braveApiKey?: string; braveUrl?: string; allowPrivateAddresses?: boolean | string[] };
  ui?: UiConfig;
  /** The `memory` pack's Supermemory account. */
  memory: { apiKey?: string; baseUrl?: string };
}
