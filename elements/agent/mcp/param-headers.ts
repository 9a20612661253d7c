import { isJsonObject } from '../../../core/json.js';

const HEADER_TOKEN = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
const PLAIN_VALUE = /^(?!=\?base64\?)[!-~](?:[ -~]*[!-~])?$/;

function encode(text: string): string {
  if (PLAIN_VALUE.test(text)) return text;
  return `=?base64?${btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''))}?=`;
}

/** The headers that repeat the arguments marked `x-mcp-header`. The gateway needs them, and in a browser the SDK sends none. */
export function paramHeaders(schema: unknown, value: unknown): Record<string, string> {
  if (!isJsonObject(schema)) return {};
  if (isJsonObject(value)) {
    const properties = Object.entries(isJsonObject(schema.properties) ? schema.properties : {});
    return Object.assign({}, ...properties.map(([key, property]) => paramHeaders(property, value[key])));
  }
  const name = schema['x-mcp-header'];
  const isSent = typeof name === 'string' && HEADER_TOKEN.test(name) && /^(string|number|boolean)$/.test(typeof value);
  return isSent ? { [`mcp-param-${name}`]: encode(String(value)) } : {};
}
