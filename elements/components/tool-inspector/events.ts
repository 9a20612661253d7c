import type { CatalogTool } from '../../../core/wire.js';

export type ToolSelectEvent = CustomEvent<{ tool: Readonly<CatalogTool> }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'tool-select': ToolSelectEvent;
  }
}
