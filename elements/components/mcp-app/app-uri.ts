import { isJsonObject } from '../../../core/json.js';
import type { HostTool } from '../../agent/conversation.js';

/** The resource that holds a tool's MCP App, if it has one. */
export function appUriOf(tool: HostTool | undefined): string | undefined {
  const meta = tool?.server === 'gateway' ? tool.definition._meta : undefined;
  const uri = (isJsonObject(meta?.ui) ? meta.ui.resourceUri : undefined) ?? meta?.['ui/resourceUri'];
  return typeof uri === 'string' && uri.startsWith('ui://') ? uri : undefined;
}
