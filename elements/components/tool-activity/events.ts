import type { ActivityFilter, ActivityFormat } from '../../../core/activity-wire.js';

export type ActivityExportEvent = CustomEvent<{ format: ActivityFormat; filter: ActivityFilter }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'activity-export': ActivityExportEvent;
  }
}
