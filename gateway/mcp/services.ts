import type { Next } from '../calls/call.js';
import type { Catalog } from '../catalog/catalog.js';
import type { ToolSearch } from '../features/search/tool-search.js';
import type { ClientViews } from '../features/windows/client-views.js';
import type { RequestGuard } from '../http/request-guard.js';
import type { Streams } from '../http/streams.js';
import type { Runtime } from '../runtime.js';
import type { ServerRegistry } from '../sources/servers/server-registry.js';

/** What `/mcp` is built on. */
export interface Services {
  readonly runtime: Runtime;
  readonly guard: RequestGuard;
  readonly streams: Streams;
  readonly catalog: Catalog;
  readonly servers: Pick<ServerRegistry, 'findRootsClient'>;
  readonly clients: ClientViews;
  readonly callPath: Next;
  readonly search: ToolSearch;
}
