import { createTool, type Tool, type ToolCallContext, type ToolDefinition } from '../../../core/create-tool.js';
import type { JsonObject } from '../../../core/json.js';
import type { CallOrigin } from '../source.js';

/** What a pack's handlers get, beyond what `createTool` promises. */
export interface PackCallContext extends ToolCallContext, CallOrigin {}

export interface PackTool extends Tool {
  run(args: JsonObject, context: PackCallContext): ReturnType<Tool['run']>;
}

interface PackToolDefinition<Arguments> extends ToolDefinition<Arguments> {
  handler(args: Arguments, context: PackCallContext): unknown;
}

export function createPackTool<Arguments>(definition: PackToolDefinition<Arguments>): PackTool {
  return createTool(definition);
}

/** An embedder's tool gets what `createTool` promises and no more, or the rest would become public. */
export function adoptTool(tool: Tool): PackTool {
  if (typeof tool?.run !== 'function') throw new TypeError('Each of "tools" must come from createTool.');
  return {
    ...tool,
    run: (args, { user, org, roles, signal, progress }) => tool.run(args, { user, org, roles, signal, progress }),
  };
}
