import { asText, isJsonObject, type JsonObject } from '../../../core/json.js';
import type { ServerInput } from '../../../core/wire.js';
import type { Values } from '../../strings/translate.js';
import type { SERVER_STRINGS } from './strings.js';

const MAX_LENGTH = 100_000;
const URL_KEYS = ['url', 'serverUrl', 'httpUrl'];
const GENERIC_HOST_LABELS = ['www', 'mcp', 'api'];

/** What is wrong with the text, as a string's key, so that it can be said in the page's language. */
export class SnippetError extends Error {
  readonly key: keyof typeof SERVER_STRINGS;
  readonly values: Values;

  constructor(key: SnippetError['key'], values: Values = {}) {
    super(key);
    this.key = key;
    this.values = values;
  }
}

export function isHttpUrl(text: unknown): text is string {
  return typeof text === 'string' && /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
}

/** `https://mcp.docs.example/sse` is `docs`. */
export function suggestName(url: string): string {
  const { hostname, port } = new URL(url);
  if (/^(localhost|[\d.]+|\[.*\])$/.test(hostname)) return port ? `server-${port}` : 'server';
  return hostname.split('.').find((label) => label && !GENERIC_HOST_LABELS.includes(label)) ?? 'server';
}

const isEntry = (value: unknown): value is JsonObject =>
  isJsonObject(value) && [...URL_KEYS, 'command'].some((key) => typeof value[key] === 'string');

function toServer(id: string | undefined, entry: JsonObject): ServerInput {
  const url = URL_KEYS.map((key) => entry[key]).find((value) => value !== undefined);
  const { headers = {}, type, command } = entry;
  const name = id ?? (isHttpUrl(url) ? suggestName(url) : asText(command ?? url));
  if (url === undefined) throw new SnippetError('snippetCommand', { name });
  if (!isJsonObject(headers) || Object.values(headers).some((value) => typeof value !== 'string')) {
    throw new SnippetError('snippetHeaders', { name });
  }
  const [variable] = /\$\{[^}]{0,100}\}/.exec([asText(url), ...Object.values(headers)].join('\n')) ?? [];
  if (variable) throw new SnippetError('snippetVariable', { name, variable });
  if (!isHttpUrl(url)) throw new SnippetError('snippetUrl', { name });
  return {
    id: name,
    url,
    ...(Object.keys(headers).length > 0 && { headers: headers as Record<string, string> }),
    ...(type === 'sse' && { type }),
  };
}

async function parseLeniently(text: string): Promise<unknown> {
  const { parse } = await import('jsonc-parser');
  // Instructions often show only the `"name": { … }` line of a config.
  const isFragment = /^\s*"/.test(text);
  const errors: { error: number; offset: number; length: number }[] = [];
  let value: unknown;
  try {
    value = parse(isFragment ? `{${text}\n}` : text, errors, { allowTrailingComma: true });
  } catch {
    // Nested deeper than the stack, and so no config.
    throw new SnippetError('snippetNoServer');
  }
  if (!errors[0]) return value;
  const lines = text.slice(0, errors[0].offset - Number(isFragment)).split('\n');
  throw new SnippetError('snippetSyntax', { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 });
}

/** The remote servers in a URL, or in a config of Claude, Cursor, VS Code and their like, whole or in part. */
export async function parseServers(text: string): Promise<ServerInput[]> {
  if (text.length > MAX_LENGTH) throw new SnippetError('snippetTooLong', { limit: MAX_LENGTH });
  if (isHttpUrl(text.trim())) return [toServer(undefined, { url: text.trim() })];
  if (!/^\s*[{"/]/.test(text)) throw new SnippetError('snippetEmpty');

  let servers = await parseLeniently(text);
  for (const key of ['mcp', 'mcpServers', 'servers']) {
    if (isJsonObject(servers) && isJsonObject(servers[key]) && !isEntry(servers[key])) servers = servers[key];
  }
  if (isEntry(servers)) return [toServer(undefined, servers)];
  const entries = Object.entries(isJsonObject(servers) ? servers : {}).filter(([, entry]) => isJsonObject(entry));
  if (!entries.some(([, entry]) => isEntry(entry))) throw new SnippetError('snippetNoServer');
  return entries.map(([name, entry]) => {
    if (!isEntry(entry)) throw new SnippetError('snippetUrl', { name });
    return toServer(name, entry);
  });
}
