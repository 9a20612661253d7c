import type { ConfigOptions } from './options.js';
import { ConfigError, formatFinding, Place } from './place.js';
import { readServer, serverId } from './server-shape.js';
import { readSettings, SETTING_KEYS } from './settings-shape.js';
import { failUnknownKey, mapOf } from './shapes.js';
import type { Config } from './types.js';

export type { ConfigOptions, ServerOptions } from './options.js';

/** Checks a program's options and fills in the defaults. Throws an error that names each wrong key and its cause. */
export function normaliseOptions(options: ConfigOptions, extraKinds?: readonly string[]): Config {
  const place = new Place();
  const { mcpServers = {}, ...rest } = options;
  const known = Object.entries(rest).filter(
    ([key, value]) =>
      SETTING_KEYS.includes(key) ||
      (value !== undefined && failUnknownKey(key, ['mcpServers', ...SETTING_KEYS], place.at(key))),
  );
  const settings = readSettings(Object.fromEntries(known), place, (name) => process.env[name], extraKinds);
  const readServers = mapOf((entry, at) => readServer(entry, at, settings.local), serverId);
  const servers = readServers(mcpServers, place.at('mcpServers'));
  if (!servers || place.findings.length > 0) throw new ConfigError(place.findings.map(formatFinding));
  return { mcpServers: servers, ...settings };
}
