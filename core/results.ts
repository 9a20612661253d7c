import { isJsonObject } from './json.js';
import type { ToolResult } from './wire.js';

const BLOCK_FIELDS: ReadonlyMap<unknown, string> = new Map([
  ['text', 'text'],
  ['image', 'data'],
  ['audio', 'data'],
  ['resource', 'resource'],
  ['resource_link', 'uri'],
]);

const RESULT_KEYS = ['content', 'structuredContent', 'isError', '_meta'];

export function errorResult(text: string): ToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}

function isBlock(block: unknown): boolean {
  if (!isJsonObject(block)) return false;
  const field = BLOCK_FIELDS.get(block.type);
  return field === 'resource' ? isJsonObject(block.resource) : field !== undefined && typeof block[field] === 'string';
}

/** Looks at the blocks too, so that plain data with a `content` list is not taken for a result. */
function isToolResult(value: unknown): value is ToolResult {
  if (!isJsonObject(value) || !Array.isArray(value.content)) return false;
  return value.content.length > 0
    ? value.content.every(isBlock)
    : Object.keys(value).every((key) => RESULT_KEYS.includes(key));
}

/** Makes an MCP result of what a handler returned: text, JSON, nothing, or a result. */
export function toToolResult(value: unknown): ToolResult {
  if (value === undefined) return { content: [] };
  if (typeof value === 'string') return { content: [{ type: 'text', text: value }] };
  // The round trip turns dates into text, and fails here on what could not be sent.
  const text = JSON.stringify(value);
  if (text === undefined) throw new TypeError(`The tool returned a ${typeof value}, which is not text or JSON.`);
  const data: unknown = JSON.parse(text);
  if (isToolResult(data)) return data;
  return { content: [{ type: 'text', text }], ...(isJsonObject(data) && { structuredContent: data }) };
}
