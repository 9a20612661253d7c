// A `web_…` tool is only a definition: its prefix is stripped, and the handler registered under the rest does the work.
import { createTool, type Tool, type ToolCallContext, type ToolDefinition } from '../../../core/create-tool.js';
import type { JsonObject } from '../../../core/json.js';

const PREFIX = 'web_';

export type WebHandler<Arguments = JsonObject> = (args: Arguments, context: ToolCallContext) => unknown;

/** Its `handler`, if it has one, runs while none is registered. */
export type WebToolDefinition<Arguments = JsonObject> = Omit<ToolDefinition<Arguments>, 'handler'> & {
  handler?: WebHandler<Arguments>;
};

const registered: { name: string; handler: WebHandler<never> }[] = [];

/** Handles `web_{name}` until the returned function is called. The latest registration wins. */
export function registerWebHandler<Arguments = JsonObject>(name: string, handler: WebHandler<Arguments>): () => void {
  if (typeof name !== 'string' || name.startsWith(PREFIX) || typeof handler !== 'function') {
    throw new TypeError(`registerWebHandler takes a name without "${PREFIX}", and a function.`);
  }
  const entry = { name, handler };
  registered.push(entry);
  return () => {
    if (registered.includes(entry)) registered.splice(registered.indexOf(entry), 1);
  };
}

export function createWebTool<Arguments = JsonObject>(definition: WebToolDefinition<Arguments>): Tool {
  if (!definition.name?.startsWith(PREFIX)) throw new TypeError(`createWebTool: name must start with "${PREFIX}".`);
  const name = definition.name.slice(PREFIX.length);
  return createTool<Arguments>({
    ...definition,
    handler(args, context) {
      const handler = registered.findLast((entry) => entry.name === name)?.handler ?? definition.handler;
      if (!handler) throw new Error(`This page has no handler registered for "${name}".`);
      return handler(args as never, context);
    },
  });
}
