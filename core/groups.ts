import { foldText } from './search.js';
import type { Source } from './wire.js';

export const DEFAULT_CATEGORY = 'Other';

/** "Tabs & Navigation" is `builtin:tabs-navigation`. */
export function builtinGroupId(category: string): string {
  const slug = foldText(category)
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('-');
  return `builtin:${slug ?? 'other'}`;
}

export function serverGroupId(server: string): string {
  return `mcp:${server}`;
}

export function siteGroupId(origin: string): string {
  return `webmcp:${origin}`;
}

/** Undefined for text that is no group id. */
export function parseGroupId(id: string): { source: Source; key: string } | undefined {
  const [, source, key] = /^([a-z][a-z\d-]*):(.+)$/s.exec(id) ?? [];
  return source === undefined || key === undefined ? undefined : { source, key };
}
