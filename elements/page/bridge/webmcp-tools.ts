import type { Tool } from '../../../core/create-tool.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { Semaphore } from '../../../core/queue.js';
import { errorResult, toToolResult } from '../../../core/results.js';
import type { ToolResult } from '../../../core/wire.js';
import { findModelContext, type ModelContext, type RegisteredTool } from '../../webmcp/model-context.js';
import { readOwnTools, schemaOf } from '../../webmcp/registered-tools.js';

interface RunningContext extends ModelContext {
  executeTool(tool: RegisteredTool, input: unknown, options: { signal: AbortSignal }): Promise<unknown>;
}

/**
 * Chromium takes an object, and the polyfill and earlier versions of Chromium take JSON text. Trying one and then
 * the other could run a tool twice, so this object reads as its own JSON wherever text is wanted.
 */
function inputFor(context: RunningContext, args: JsonObject): unknown {
  const text = JSON.stringify(args);
  if ('__isWebMCPPolyfill' in context) return text;
  return Object.defineProperty({ ...args }, Symbol.toPrimitive, { value: () => text });
}

/** WebMCP turns whatever a tool returns into text. */
function readOutput(output: unknown): ToolResult {
  if (typeof output !== 'string') return toToolResult(output ?? undefined);
  if (output === 'undefined') return toToolResult(undefined);
  try {
    const value: unknown = JSON.parse(output);
    return toToolResult(isJsonObject(value) ? value : output);
  } catch {
    return toToolResult(output);
  }
}

function asTool(context: RunningContext, registered: RegisteredTool): Tool {
  const { name, title, description = '', annotations } = registered;
  return {
    name,
    title: title || undefined,
    description,
    inputSchema: { type: 'object', ...schemaOf(registered) },
    annotations: annotations?.readOnlyHint ? { readOnlyHint: true } : undefined,
    async run(args, { signal }) {
      try {
        return readOutput(await context.executeTool(registered, inputFor(context, args), { signal }));
      } catch (error) {
        return errorResult((error as Error)?.message || `${name} failed.`);
      }
    },
  };
}

/** With `error`, the page's list was malformed, and there are no tools until it changes. */
type OnTools = (tools: Tool[], error?: Error) => void;

/** Reports the page's WebMCP tools now and after each change, until `signal` aborts. Resolves after the first. */
export async function watchWebMcp(signal: AbortSignal, onTools: OnTools): Promise<void> {
  const context = findModelContext() as RunningContext | undefined;
  if (!context) return;
  const mutex = new Semaphore(1);
  let isQueued = false;
  const read = async (): Promise<void> => {
    isQueued = false;
    const found = await readOwnTools(context).catch((error: Error) => error);
    if (signal.aborted) return;
    if (Array.isArray(found)) onTools(found.map((tool) => asTool(context, tool)));
    else onTools([], found);
  };
  const queueRead = async (): Promise<void> => {
    if (isQueued) return;
    isQueued = true;
    // In a later microtask, so that a tool which is removed and registered again at once is never seen missing.
    await Promise.resolve();
    await mutex.run(read);
  };
  context.addEventListener?.('toolchange', queueRead, { signal });
  await queueRead();
}

/** Like `watchWebMcp`, but first installs the polyfill in a page that has no WebMCP. */
export async function followWebMcp(signal: AbortSignal, onTools: OnTools): Promise<void> {
  // Neither a browser nor the polyfill gives WebMCP to a page that is not secure.
  if (!findModelContext() && isSecureContext) (await import('@mcp-b/webmcp-polyfill')).initializeWebMCPPolyfill();
  await watchWebMcp(signal, onTools);
}
