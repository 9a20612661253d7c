import type { Config, PackName } from '../../config/types.js';
import type { Resource } from '../source.js';
import type { PackTool } from './pack-tool.js';

/** A text that is listed while a tool of its category is on. */
export interface PackResource {
  readonly category: string;
  readonly listing: Resource & { mimeType: string };
  read(): Promise<string>;
}

/** A set of gateway-side tools that the config can name. */
export interface Pack {
  readonly tools: readonly PackTool[];
  readonly resources?: readonly PackResource[];
}

/** The packs that are part of a feature. */
type FeaturePacks = Record<'reminders' | 'ui', { loadPack(): Promise<Pack> }>;

/** The packs that the config names. The code of the others is not loaded. */
export function loadPacks(config: Config, { reminders, ui }: FeaturePacks): Promise<Pack[]> {
  const loaders: Record<PackName, () => Promise<Pack>> = {
    memory: async () => ({ tools: (await import('./memory.js')).createMemoryTools(config.memory) }),
    reports: async () => ({ tools: (await import('./reports/reports.js')).createReportTools(config.reports) }),
    search: async () => ({ tools: (await import('./search/search.js')).createSearchTools(config.search) }),
    reminders: reminders.loadPack,
    ui: ui.loadPack,
  };
  return Promise.all([...new Set(config.builtins)].map((name) => loaders[name]()));
}
