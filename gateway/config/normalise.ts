import { isJsonObject } from '../../core/json.js';
import { ConfigError, failUnknownKey, formatFinding, mustBe, Reporter } from './findings.js';
import type { ConfigOptions } from './options.js';
import { checkServerId, readServer } from './server-shape.js';
import { readSettings, SETTING_KEYS } from './settings-shape.js';
import type { Config } from './types.js';
import { entriesAt } from './value-at.js';

export type { ConfigOptions };

/**
 * Checks a program's options and fills in the defaults. Throws an error that names each wrong key and its cause.
 * `extraKinds` are the kinds of source that the program's own providers bring.
 */
export function normaliseOptions(options: ConfigOptions, extraKinds?: readonly string[]): Config {
  const reporter = new Reporter();
  const { mcpServers: entries = {}, ...rest } = options;
  const given = Object.entries(rest).filter(
    ([key, value]) =>
      SETTING_KEYS.includes(key) ||
      (value !== undefined && failUnknownKey(key, ['mcpServers', ...SETTING_KEYS], reporter.at(key))),
  );
  const settings = readSettings(Object.fromEntries(given), reporter, (name) => process.env[name], extraKinds);
  const mcpServers: Config['mcpServers'] = {};
  const at = reporter.at('mcpServers');
  if (!isJsonObject(entries)) at.fail(mustBe('an object in {braces}', entries));
  for (const [id, entry] of entriesAt(entries)) {
    if (entry === undefined) continue;
    const badId = checkServerId(id);
    if (badId) at.at(id).failKey(badId);
    const server = readServer(entry, at.at(id), settings.local);
    if (server) mcpServers[id] = server;
  }
  if (reporter.findings.length > 0) throw new ConfigError(reporter.findings.map(formatFinding));
  return { mcpServers, ...settings };
}
