import type { Access } from './auth/access.js';
import type { Calls } from './calls/calls.js';
import type { Catalog } from './catalog/catalog.js';
import type { ModelProxy } from './features/llm/model-proxy.js';
import type { CallRecord } from './features/record/call-record.js';
import type { ToolSearch } from './features/search/tool-search.js';
import type { ClientViews } from './features/windows/client-views.js';
import type { RequestGuard } from './http/request-guard.js';
import type { Streams } from './http/streams.js';
import type { Runtime } from './runtime.js';
import type { Pack } from './sources/builtin/packs.js';
import type { ServerRegistry } from './sources/servers/server-registry.js';

/** What the two front ends, `/mcp` and `/api`, are built on. */
export interface Services {
  readonly runtime: Runtime;
  readonly access: Access;
  readonly guard: RequestGuard;
  readonly streams: Streams;
  readonly llm: ModelProxy;
  readonly catalog: Catalog;
  readonly servers: ServerRegistry;
  readonly clients: ClientViews;
  readonly calls: Calls;
  readonly search: ToolSearch;
  readonly record: CallRecord;
  readonly packs: readonly Pack[];
}
