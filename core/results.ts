import { isJsonObject } from './json.js';
import type { ToolResult } from './wire.js';

const BLOCK_FIELDS: ReadonlyMap<unknown, string> = new Map([
  ['text', 'text'],
  ['image', 'data'],
  ['audio', 'data'],
  ['resource', 'resource'],
  ['resource_link', 'uri'],
]);

export function errorResult(text: string): ToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}

/** Looks at the blocks too, so that plain data with a `content` list is not taken for a result. */
function isToolResult(value: unknown): value is ToolResult {
  const isBlock = (block: unknown): boolean => isJsonObject(block) && (BLOCK_FIELDS.get(block.type) ?? '') in block;
  return isJsonObject(value) && Array.isArray(value.content) && value.content.every(isBlock);
}

/** Makes an MCP result of what a handler returned: text, JSON, nothing, or a result. */
export function toToolResult(value: unknown): ToolResult {
  if (value === undefined) return { content: [] };
  if (typeof value === 'string') return { content: [{ type: 'text', text: value }] };
  // The round trip turns dates into text, and fails here on what could not be sent.
  const text = JSON.stringify(value);
  const data: unknown = JSON.parse(text);
  if (isToolResult(data)) return data;
  return { content: [{ type: 'text', text }], ...(isJsonObject(data) && { structuredContent: data }) };
}
