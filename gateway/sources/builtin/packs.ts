import type { Hono } from 'hono';
import type { GatewayEvents } from '../../../core/wire.js';
import type { PackName } from '../../config/types.js';
import type { Runtime } from '../../runtime.js';
import type { Services } from '../../services.js';
import type { Resource } from '../source.js';
import type { PackTool } from './pack-tool.js';

export type SendEvent = <Name extends keyof GatewayEvents>(name: Name, data: GatewayEvents[Name]) => void;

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
  /** Called once, to add routes of its own outside `/api`. */
  mount?(app: Hono, services: Services): void;
  /** Called when the gateway closes, after its calls have ended. */
  close?(): Promise<void>;
  /** Called for each event stream that a user opens. Returns what to do when it closes. */
  attend?(user: string, send: SendEvent): () => void;
}

const PACKS: Record<PackName, (runtime: Runtime) => Promise<Pack>> = {
  reminders: async (runtime) => (await import('../../features/reminders/reminders.js')).createRemindersPack(runtime),
  memory: async ({ config }) => ({ tools: (await import('./memory.js')).createMemoryTools(config.memory) }),
  reports: async ({ config }) => ({ tools: (await import('./reports/reports.js')).createReportTools(config.reports) }),
  search: async ({ config }) => ({ tools: (await import('./search/search.js')).createSearchTools(config.search) }),
  ui: async (runtime) => new (await import('../../features/ui/ui-pack.js')).UiPack(runtime),
};

export function loadPacks(runtime: Runtime): Promise<Pack[]> {
  return Promise.all([...new Set(runtime.config.builtins)].map((name) => PACKS[name](runtime)));
}
