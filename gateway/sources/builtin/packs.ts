import type { Tool } from '../../../core/create-tool.js';
import type { GatewayEvents } from '../../../core/wire.js';
import type { PackName } from '../../config/types.js';
import type { Runtime } from '../../runtime.js';

export type SendEvent = <Name extends keyof GatewayEvents>(name: Name, data: GatewayEvents[Name]) => void;

/** A set of gateway-side tools that the config can name. */
export interface Pack {
  readonly tools: readonly Tool[];
  /** Called for each event stream that a user opens. Returns what to do when it closes. */
  attend?(user: string, send: SendEvent): () => void;
}

const PACKS: Record<PackName, (runtime: Runtime) => Promise<Pack>> = {
  reminders: async (runtime) => (await import('./reminders.js')).createRemindersPack(runtime),
  memory: async ({ config }) => ({ tools: (await import('./memory.js')).createMemoryTools(config.memory) }),
  reports: async ({ config }) => ({ tools: (await import('./reports/reports.js')).createReportTools(config.reports) }),
  search: async ({ config }) => ({ tools: (await import('./search/search.js')).createSearchTools(config.search) }),
};

export function loadPacks(runtime: Runtime): Promise<Pack[]> {
  return Promise.all([...new Set(runtime.config.builtins)].map((name) => PACKS[name](runtime)));
}
