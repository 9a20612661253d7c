import { searchableText } from '../../core/search.js';
import type { CatalogTool, Group } from '../../core/wire.js';

/** The picker's headings, in order, by the key of their string. The last is for every other kind of source. */
export const SECTIONS = ['webmcp', 'builtin', 'mcp', 'otherSources'] as const;

/** A tool as it is shown: `enabled` includes changes that are not saved yet. */
export interface LiveTool extends CatalogTool {
  /** What the store last confirmed. */
  saved: boolean;
  readonly searchable: string;
}

/** Changed in place, so that a switch costs the same in a catalog of any size. */
export interface ToolGroup {
  info: Group;
  readonly section: (typeof SECTIONS)[number];
  /** A group with a status is shown even when it has no tools, because the status says why. */
  readonly showsStatus: boolean;
  readonly tools: LiveTool[];
  readonly byOriginalName: Map<string, LiveTool>;
  /** Replaced whenever something in the group changes. */
  version: object;
}

/** The groups that have a match, in order, each with its matching tools. */
export type Matches = Map<ToolGroup, LiveTool[]>;

export function createGroup(info: Group): ToolGroup {
  const section = SECTIONS.find((kind) => kind === info.source) ?? 'otherSources';
  const showsStatus = section !== 'webmcp' && section !== 'builtin';
  return { info, section, showsStatus, tools: [], byOriginalName: new Map(), version: {} };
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
