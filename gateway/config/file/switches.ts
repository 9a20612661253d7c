// What a product has switched off outside a server's entry, written into the entry.
import type { JsonObject } from '../../../core/json.js';
import { matchesPattern } from '../../../core/patterns.js';
import { listAt } from '../value-at.js';
import type { Product, ToolSwitch } from './products/product.js';

/** The file that a server is in, with what else may switch it off. */
export interface SwitchSource {
  product: Product;
  root: JsonObject;
  /** The working folder, whose project in a Claude Code file is read. */
  cwd: string;
  /** Servers that the product has switched off in another file. */
  disabledElsewhere: string[];
}

/** Gemini CLI and Claude Code switch servers off in lists beside them. Gemini CLI ignores the case of letters. */
function isListedOff(id: string, { root, cwd, disabledElsewhere }: SwitchSource): boolean {
  const has = (ids: string[]): boolean => ids.some((other) => other.trim().toLowerCase() === id.trim().toLowerCase());
  const allowed = [listAt(root, ['mcp', 'allowed']), listAt(root, ['allowMCPServers'])].find((ids) => ids.length > 0);
  return (
    (allowed !== undefined && !has(allowed)) ||
    has([...listAt(root, ['mcp', 'excluded']), ...listAt(root, ['excludeMCPServers']), ...disabledElsewhere]) ||
    [...listAt(root, ['disabledMcpServers']), ...listAt(root, ['projects', cwd, 'disabledMcpServers'])].includes(id)
  );
}

/**
 * Our two lists cannot say "all but these, apart from that one". There the exception stays hidden too, so that no tool
 * is on that the switches have off.
 */
export function toToolLists(switches: readonly ToolSwitch[]): { includeTools?: string[]; excludeTools: string[] } {
  let includeTools: string[] | undefined;
  let excludeTools: string[] = [];
  for (const [pattern, isOn] of switches) {
    if (pattern === '*') [includeTools, excludeTools] = [isOn ? undefined : [], []];
    else if (isOn) {
      includeTools?.push(pattern);
      excludeTools = excludeTools.filter((hidden) => !matchesPattern(pattern, hidden));
    } else if (includeTools?.length !== 0) excludeTools.push(pattern);
  }
  return { includeTools, excludeTools };
}

/** `entry` is in our spelling. */
export function withSwitches(entry: JsonObject, id: string, source: SwitchSource): JsonObject {
  const { product, root } = source;
  const { includeTools, excludeTools } = toToolLists(product.toolSwitches?.(root, id) ?? []);
  const switched = { ...entry };
  if (product.hasAllOff?.(root) || isListedOff(id, source)) switched.disabled = true;
  if (includeTools) {
    const own = entry.includeTools === undefined ? undefined : listAt(entry, ['includeTools']);
    switched.includeTools =
      own?.filter((name) => includeTools.some((pattern) => matchesPattern(pattern, name))) ?? includeTools;
  }
  if (excludeTools.length > 0) switched.excludeTools = [entry.excludeTools ?? [], excludeTools].flat();
  return switched;
}
