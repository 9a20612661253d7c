import type { Context, Hono } from 'hono';
import type { UserExport } from '../../core/export-wire.js';
import type { GatewayEvents } from '../../core/wire.js';
import type { Principal } from '../auth/principal.js';
import type { View } from '../catalog/view.js';
import type { RequestGuard } from '../http/request-guard.js';
import type { Route } from '../http/route.js';

export type SendEvent = <Name extends keyof GatewayEvents>(name: Name, data: GatewayEvents[Name]) => void;

/** What a feature adds to the gateway. Its tables are in `tables.ts`, its bus topics in `topics.ts`. */
export interface Feature {
  /** Loaded at the first request to `/api`: the schemas cost memory and start-up time that MCP clients have no use for. */
  loadRoutes?(): Promise<Route[]>;
  /** Adds the routes that do not wait for the API to load. */
  mount?(app: Hono, guard: RequestGuard): void;
  /** Sends its events on a caller's event stream. Returns what to do when the stream closes. */
  subscribe?(subscriber: { c: Context; view: View; send: SendEvent }): () => void;
  /** What it stores of a user, but for secrets. */
  exportUser?(user: string, admin: Principal): Promise<Partial<UserExport>>;
  /** Called when the gateway begins to shut down, before running calls are waited for. */
  stop?(): void;
  /** Called after the calls have ended, while the store is open. */
  close?(): void | Promise<void>;
}
