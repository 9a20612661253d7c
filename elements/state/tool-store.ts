import type { Catalog, ChoicesEvent, GroupDetail, Mode } from '../../core/wire.js';
import type { EventHandlers, Subscription } from '../client/event-stream.js';

/**
 * Where a user's tools and switches are kept. The elements predict each change and undo it when its promise
 * rejects, showing the error's message. The client of `toolbay/client` is a store, and so is `createLocalStore()`.
 */
export interface ToolStore {
  /** Calls `open` once it is ready, and then tells of changes made elsewhere. */
  subscribe(handlers: EventHandlers): Subscription;
  listTools(): Promise<Catalog>;
  /** Asked only for the rows and the policy of the page's own WebMCP tools. */
  getGroup(id: string): Promise<Pick<GroupDetail, 'revision' | 'choices' | 'rules'>>;
  setGroup(id: string, enabled: boolean): Promise<ChoicesEvent>;
  setGroupTools(id: string, tools: Record<string, boolean>): Promise<ChoicesEvent>;
  setMode(mode: Mode): Promise<ChoicesEvent>;
}
