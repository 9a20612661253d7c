import type { JsonObject } from '../../core/json.js';
import { switchedOffMessage } from '../../core/refusals.js';
import { requireTool } from '../catalog/switches.js';
import type { ToolEntry, View } from '../catalog/view.js';
import { GatewayError } from '../kernel/errors.js';
import type { CallContext, CallOrigin } from '../sources/source.js';
import { Call, type Target } from './call.js';

/** For a name that no list has: a stored list may be stale, or the tool's server may need the user to sign in first. */
async function findNewTool(view: View, name: string, calling: CallOrigin): Promise<ToolEntry> {
  const { sources } = view.inventory;
  await Promise.all(sources.map((source) => source.listAgainFor && view.isOn(source) && source.listAgainFor(name)));
  return requireTool(view, name).catch((error: unknown) => {
    throw sources.flatMap((source) => source.explainMissing?.(name, calling) ?? [])[0] ?? error;
  });
}

function requireEnabled(view: View, tool: ToolEntry): Target {
  const { name, item, section } = tool;
  if (view.isEnabled(item)) return { source: section.source, tool };
  const message = switchedOffMessage(name, { locked: view.lockOf(item), context: item.context });
  throw new GatewayError('tool_disabled', message, { fields: { tool: name } });
}

/** The tool of that name, if the caller may call it now. */
export function authoriseTool(view: View, name: string, calling: CallOrigin = view): Target | Promise<Target> {
  const tool = view.findTool(name);
  if (tool) return requireEnabled(view, tool);
  return findNewTool(view, name, calling).then((found) => requireEnabled(view, found));
}

/** `params` are those of `tools/call`. */
export function createToolCall(view: View, params: JsonObject & { name: string }, context: CallContext): Call {
  return new Call(view, 'tools/call', params, context, () => authoriseTool(view, params.name, context));
}
