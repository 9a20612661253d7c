import { resolve } from 'node:path';
import type { LoadedConfig, LoadOptions } from '../config/file/load-config.js';
import { configCandidates, findConfigFile } from '../config/locations.js';

/** The options with which every command names a gateway. */
export const GATEWAY_OPTIONS = { config: { type: 'string' }, data: { type: 'string' } } as const;
export type GatewayChoice = { config?: string; data?: string };

export const GATEWAY_USAGE = `  --config FILE     The config. Default: toolbay.json here, else in the platform's config folder
  --data DIR        The data folder. Default: the config's "data", else the platform's`;

export function whereToPutConfig(): string {
  const [working, platform] = configCandidates();
  return `Put one at ${resolve(working)} or ${platform}`;
}

/** Loads the named config, the one that is found, or an empty one. It imports late, so that `stdio` loads no schema. */
export async function loadChosenConfig(named: string | undefined, options: LoadOptions): Promise<LoadedConfig> {
  if (named === undefined) for (const candidate of configCandidates()) options.onRead?.(resolve(candidate));
  const file = named ?? findConfigFile();
  if (file !== undefined) return (await import('../config/file/load-config.js')).loadConfig(file, options);
  const { normaliseOptions } = await import('../config/normalise.js');
  return {
    config: normaliseOptions({ local: true, data: options.data }),
    notes: [`There is no config, so there are no servers yet. ${whereToPutConfig()}; it loads without a restart.`],
    problems: [],
  };
}
