import type { ServerConfig } from './server-shape.js';
import type { ConfigSettings } from './settings-shape.js';

export type { AuthConfig } from './auth-shape.js';
export type { Limits } from './limits-shape.js';
export type { CommandServerConfig, RemoteServerConfig, ServerConfig } from './server-shape.js';

/** The normal form: checked, variables expanded, paths absolute, defaults filled in. */
export interface Config extends ConfigSettings {
  mcpServers: Record<string, ServerConfig>;
}

export type PackName = Config['builtins'][number];
