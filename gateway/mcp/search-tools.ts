// `/mcp?tools=search`: two tools that stand for all the others.
import type { Context } from 'hono';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ToolEntry, View } from '../catalog/view.js';
import {
  DEFAULT_RESULTS,
  isFindable,
  MAX_QUERY_LENGTH,
  MAX_RESULTS,
  type ToolSearch,
} from '../features/search/tool-search.js';
import { GatewayError, quote } from '../kernel/errors.js';
import { stringifyJson } from '../protocol/json.js';
import { objectAt } from '../protocol/messages.js';
import type { ToolDefinition } from '../sources/offered-tool.js';

export const FIND_TOOLS = 'find_tools';
export const CALL_TOOL = 'call_tool';

/** No token is less than a byte, so this keeps the two definitions under 500 tokens whatever the titles are. */
const MAX_TITLES_BYTES = 220;

export function asksForSearch(c: Context): boolean {
  const tools = c.req.url.includes('?') ? c.req.query('tools') : undefined;
  if (tools === undefined || tools === 'all') return false;
  if (tools === 'search') return true;
  throw new GatewayError('malformed', `The query's "tools" must be "search" or "all", not ${quote(tools)}.`);
}

/** A model searches only for what it expects to find, so it is told where the tools come from. */
function describeSources(view: View): string {
  const titles = view.inventory.tools.sections
    .filter(({ items }) => items.some((tool) => isFindable(view, tool)))
    .map(({ source }) => source.describe().title);
  if (titles.length === 0) return 'No tool is switched on. The user can switch some on in Toolbay.';
  let room = MAX_TITLES_BYTES;
  const shown = titles.filter((title) => {
    const bytes = Buffer.byteLength(stringifyJson(title));
    if (bytes > room) return false;
    room -= bytes;
    return true;
  });
  const more = titles.length - shown.length;
  return `Sources: ${[...shown, ...(more > 0 ? [`${more} not named here`] : [])].join(', ')}.`;
}

export function listSearchTools(view: View): ToolDefinition[] {
  return [
    {
      name: FIND_TOOLS,
      description:
        "Searches the user's tools. Use it before saying that you cannot do something. Gives the best matches, each " +
        `with its input schema, to run with ${CALL_TOOL}. If none fits, try other words. ${describeSources(view)}`,
      inputSchema: {
        type: 'object',
        properties: {
          query: {
            type: 'string',
            maxLength: MAX_QUERY_LENGTH,
            description: 'The action and its object, such as "create calendar event", or a tool\'s name',
          },
          limit: { type: 'integer', minimum: 1, maximum: MAX_RESULTS, default: DEFAULT_RESULTS },
        },
        required: ['query'],
      },
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    {
      name: CALL_TOOL,
      description: `Runs a tool that ${FIND_TOOLS} gave.`,
      inputSchema: {
        type: 'object',
        properties: {
          name: { type: 'string', description: 'Its exact name' },
          arguments: { type: 'object', description: 'As its input schema asks', additionalProperties: true },
        },
        required: ['name'],
      },
    },
  ];
}

/** A call's params as the tool that it is meant for knows them. They are not checked yet. */
export function innerCall(view: View, params: JsonObject): JsonObject {
  if (!view.isSearching || params.name !== CALL_TOOL) return params;
  const { name, arguments: inner } = objectAt(params, 'arguments');
  return { ...params, name, arguments: inner ?? {} };
}

/** The checked params of the call inside a `call_tool`. Its errors are results, from which a model can recover. */
export function unwrapCall(view: View, params: JsonObject): JsonObject {
  const inner = innerCall(view, params);
  if (typeof inner.name !== 'string')
    throw new GatewayError('malformed', `"name" must be the name of a tool, as ${FIND_TOOLS} gave it.`);
  if (!isJsonObject(inner.arguments)) throw new GatewayError('malformed', '"arguments" must be an object.');
  // Running the tool without them could do something else than was meant.
  const stray = Object.keys(objectAt(params, 'arguments')).find((key) => key !== 'name' && key !== 'arguments');
  if (stray !== undefined) throw new GatewayError('malformed', `${quote(stray)} belongs inside "arguments".`);
  return inner;
}

/** Servers' instructions come with their tools. In the handshake they would cost more tokens than the two tools do. */
function instructionsFor({ caller }: View, found: readonly ToolEntry[]): JsonObject[] | undefined {
  const parts = [...new Set(found.map(({ section }) => section.source))].flatMap((source) => {
    const text = source.offering(caller.user, caller.org).instructions;
    return text ? [{ source: source.describe().title, text }] : [];
  });
  return parts.length > 0 ? parts : undefined;
}

export async function findTools(search: ToolSearch, view: View, { query, limit }: JsonObject): Promise<JsonObject> {
  const found = await search.find(view, typeof query === 'string' ? query : '', (limit ?? undefined) as number);
  const tools = found.map(({ name, item }) => {
    const { description, inputSchema, annotations } = item.definition;
    return { name, description, inputSchema, annotations };
  });
  const note = tools.length > 0 ? undefined : `Nothing matches. Try other words. ${describeSources(view)}`;
  const text = stringifyJson({ tools, instructions: instructionsFor(view, found), note });
  return { content: [{ type: 'text', text }] };
}
