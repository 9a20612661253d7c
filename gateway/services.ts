import type { Access } from './auth/access.js';
import type { Calls } from './calls/calls.js';
import type { Catalog } from './catalog/catalog.js';
import type { Door } from './http/door.js';
import type { Streams } from './http/streams.js';
import type { ModelProxy } from './llm/model-proxy.js';
import type { CallRecord } from './record/call-record.js';
import type { Runtime } from './runtime.js';
import type { ToolSearch } from './search/tool-search.js';
import type { Pack } from './sources/builtin/packs.js';

/** What the two front ends, `/mcp` and `/api`, are built on. */
export interface Services {
  readonly runtime: Runtime;
  readonly access: Access;
  readonly door: Door;
  readonly streams: Streams;
  readonly llm: ModelProxy;
  readonly catalog: Catalog;
  readonly calls: Calls;
  readonly search: ToolSearch;
  readonly record: CallRecord;
  readonly packs: readonly Pack[];
}
