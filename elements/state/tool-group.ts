import { searchableText } from '../../core/search.js';
import type { CatalogTool, Group } from '../../core/wire.js';

/** A tool as it is shown: `enabled` runs ahead of the store. */
export interface LiveTool extends CatalogTool {
  /** What the store last confirmed. */
  saved: boolean;
  readonly searchable: string;
}

/** Changed in place, so that a switch costs the same in a catalog of any size. */
export interface ToolGroup {
  info: Group;
  readonly tools: LiveTool[];
  readonly byOriginalName: Map<string, LiveTool>;
  /** Replaced whenever something in the group changes. */
  version: object;
}

export function createGroup(info: Group): ToolGroup {
  return { info, tools: [], byOriginalName: new Map(), version: {} };
}

export function liveTool(tool: CatalogTool): LiveTool {
  // Every field is written out, so that all tools have one shape and loops over thousands of them stay fast.
  const { name, originalName, source, group, title, description, enabled, tokens, locked, modes } = tool;
  const searchable = searchableText(tool);
  return {
    name,
    originalName,
    source,
    group,
    title,
    description,
    enabled,
    tokens,
    locked,
    modes,
    change: tool.change,
    fingerprint: tool.fingerprint,
    ask: tool.ask,
    alwaysAllowed: tool.alwaysAllowed,
    saved: enabled,
    searchable,
  };
}

export function addTool(group: ToolGroup, tool: LiveTool): void {
  if (group.byOriginalName.has(tool.originalName)) return;
  group.tools.push(tool);
  group.byOriginalName.set(tool.originalName, tool);
}
