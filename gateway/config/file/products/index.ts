// Whose file a config is. This is decided here, once, and everything that differs between products follows from it.
import { resolve } from 'node:path';
import type { JsonObject } from '../../../../core/json.js';
import { valueAt } from '../../value-at.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { gemini } from './gemini.js';
import { goose } from './goose.js';
import { opencode } from './opencode.js';
import { inSeconds, type Product } from './product.js';
import { zed } from './zed.js';

export type { Product };

/** In the order in which they are tried. */
export const PRODUCTS = {
  toolbay: { name: 'toolbay', title: 'Toolbay', paths: /[/.]toolbay(\.[^/]{1,100})?\.(jsonc?|toml|ya?ml)$/ },
  codex,
  opencode,
  zed,
  goose,
  gemini,
  copilot,
  'claude-code': {
    name: 'claude-code',
    title: 'Claude Code',
    paths: /\/(\.claude\.json|\.claude\/settings[^/]*\.json)$/,
    hasDistinctiveKeys: (root) => 'numStartups' in root || 'hasCompletedOnboarding' in root,
    hasSettings: true,
    unsetInEnv: 'kept',
    // It ignores less than a second, which is mostly meant as seconds.
    timeoutMs: (timeout) => (timeout >= 1000 ? timeout : undefined),
  },
  'claude-desktop': {
    name: 'claude-desktop',
    title: 'Claude Desktop',
    paths: /\/claude_desktop_config\.json$/,
    hasNoVariables: true,
  },
  vscode: {
    name: 'vscode',
    title: 'VS Code',
    paths: /\/((\.vscode|user|profiles\/[^/]+)\/settings\.json|[^/]+\.code-workspace)$/,
    hasDistinctiveKeys: (root) =>
      Object.keys(root).some((key) => /^(editor|workbench|chat)\./.test(key)) ||
      valueAt(root, ['settings', 'mcp']) !== undefined,
    hasSettings: true,
  },
  cursor: {
    name: 'cursor',
    title: 'Cursor',
    paths: /\/\.cursor\/[^/]+$/,
    adapt(written) {
      const [clientId, clientSecret, scopes] = ['CLIENT_ID', 'CLIENT_SECRET', 'scopes'].map((key) =>
        valueAt(written, ['auth', key]),
      );
      return clientId === undefined
        ? written
        : { oauth: { clientId, clientSecret, scopes }, ...written, auth: undefined };
    },
  },
  windsurf: { name: 'windsurf', title: 'Windsurf', paths: /\/mcp_config\.json$/ },
  cline: {
    name: 'cline',
    title: 'Cline or Roo Code',
    paths: /\/((cline_)?mcp_settings\.json|\.(cline|roo|kilocode)\/mcp\.json)$/,
    timeoutMs: inSeconds,
  },
  other: { name: 'other', title: 'another MCP client', paths: /\/mcp\.jsonc?$/ },
} satisfies Record<string, Product>;

/** Files that hold nothing but servers, of products that keep their settings in another. */
const SERVER_FILES: readonly Product[] = [
  { ...PRODUCTS['claude-code'], paths: /\/\.mcp\.json$/, hasSettings: false },
  { ...PRODUCTS.vscode, paths: /\/(\.vscode|user|profiles\/[^/]+)\/mcp\.json$/, hasSettings: false },
];

/** By the file's name and folder, else by its keys. A file that shows no sign of another product is Toolbay's. */
export function productOf(file: string, root: JsonObject): Product {
  const path = resolve(file).replaceAll('\\', '/').toLowerCase();
  const { other, ...known } = PRODUCTS;
  const products: Product[] = Object.values(known);
  return (
    products.find(({ paths }) => paths.test(path)) ??
    // Several products read a file with one of the names that are left, so its keys come first.
    products.find((product) => product.hasDistinctiveKeys?.(root)) ??
    [...SERVER_FILES, other].find(({ paths }) => paths.test(path)) ??
    PRODUCTS.toolbay
  );
}
