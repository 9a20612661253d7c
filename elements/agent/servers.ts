import type { Connection } from './mcp/connection.js';
import type { GatewayLink } from './mcp/gateway-link.js';
import type { PageRegistry } from './mcp/page-registry.js';
import type { PageSwitches } from './page-switches.js';

/** The servers of one host. */
export interface Servers {
  registry: PageRegistry;
  switches: PageSwitches;
  page: Connection;
  gateway?: GatewayLink;
}

/** What every request to them is made with. */
export interface RequestScope {
  contexts: readonly string[];
  signal: AbortSignal;
}
