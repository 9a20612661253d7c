import type { JsonObject } from '../../core/json.js';
import type { ModelContext, RegisteredTool } from './model-context.js';

export function schemaOf({ inputSchema }: RegisteredTool): JsonObject | undefined {
  try {
    return typeof inputSchema === 'string' ? JSON.parse(inputSchema) : (inputSchema as JsonObject | undefined);
  } catch {
    return undefined;
  }
}

/** The tools of the page's own origin, each once. Those of another origin's frame are not this site's. */
export async function readOwnTools(context: ModelContext): Promise<RegisteredTool[]> {
  // It rejects where a permissions policy forbids WebMCP, and then the page has no tools.
  const tools = await (async () => context.getTools())().catch(() => []);
  if (!Array.isArray(tools) || tools.some((tool) => typeof tool?.name !== 'string')) {
    throw new TypeError("The page's modelContext.getTools() did not give a list of named tools.");
  }
  const own = tools.filter((tool) => !tool.origin || tool.origin === location.origin);
  return [...new Map(own.map((tool) => [tool.name, tool])).values()];
}
