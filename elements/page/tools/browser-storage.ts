import { createTool, type Tool } from '../../../core/create-tool.js';
import { firstLines, quote } from '../dom/text.js';

const MAX_VALUE = 50_000;
/** A fifth of the usual quota, so that the site's own data always has room. */
const MAX_TOTAL = 1_000_000;

export interface StorageOptions {
  /** Goes before every key; the tool sees no other keys. Default `toolbay-notes:`. */
  prefix?: string;
  /** Default `localStorage`. */
  storage?: Storage;
}

interface Request {
  action: 'get' | 'set' | 'remove' | 'clear' | 'keys';
  key?: string;
  value?: unknown;
}

function run(storage: Storage, prefix: string, { action, key, value }: Request): string {
  const ownKeys = (): string[] =>
    Object.keys(storage)
      .filter((name) => name.startsWith(prefix))
      .sort();
  const listKeys = (): string =>
    firstLines(
      ownKeys().map((name) => quote(name.slice(prefix.length))),
      10_000,
    ).join('\n') || 'Nothing is stored.';
  if (action === 'keys') return listKeys();
  if (action === 'clear') {
    const keys = ownKeys();
    for (const name of keys) storage.removeItem(name);
    return `Keys removed: ${keys.length}.`;
  }

  if (!key) throw new Error(`${action} needs a key.`);
  const stored = storage.getItem(prefix + key);
  if (action === 'get') {
    if (stored === null) throw new Error(`There is no key ${quote(key)}. The keys:\n${listKeys()}`);
    return stored;
  }
  if (action === 'remove') {
    storage.removeItem(prefix + key);
    return stored === null ? `There was no key ${quote(key)}.` : `Removed ${quote(key)}.`;
  }

  if (value === undefined) throw new Error('set needs a value.');
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (text.length > MAX_VALUE) throw new Error(`A value has at most ${MAX_VALUE} characters, not ${text.length}.`);
  const others = ownKeys().filter((name) => name !== prefix + key);
  const used = others.reduce((sum, name) => sum + name.length + (storage.getItem(name)?.length ?? 0), 0);
  if (used + prefix.length + key.length + text.length > MAX_TOTAL) {
    throw new Error(`The storage holds at most ${MAX_TOTAL} characters. Remove a key first.`);
  }
  storage.setItem(prefix + key, text);
  return `${stored === null ? 'Stored' : 'Replaced'} ${quote(key)}.`;
}

export function createBrowserStorage({ prefix = 'toolbay-notes:', storage }: StorageOptions = {}): Tool {
  if (typeof prefix !== 'string' || !prefix) {
    throw new TypeError("createBrowserStorage: prefix must not be empty, or the tool would reach the site's own keys.");
  }
  return createTool<Request>({
    name: 'browser_storage',
    title: 'Browser storage',
    description: "Keeps your own values under keys in this browser, across reloads. It cannot see the site's data.",
    category: 'Utilities',
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
    inputSchema: {
      type: 'object',
      properties: {
        action: { type: 'string', enum: ['get', 'set', 'remove', 'clear', 'keys'] },
        key: { type: 'string', maxLength: 200, description: 'For get, set and remove.' },
        value: { description: 'For set: text, or any JSON, which get gives back as text.' },
      },
      required: ['action'],
      additionalProperties: false,
    },
    handler: (request) => run(storage ?? localStorage, prefix, request),
  });
}

export const browser_storage: Tool = /* @__PURE__ */ createBrowserStorage();
