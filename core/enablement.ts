import { type Choices, WHOLE_GROUP } from './choices.js';
import type { CatalogTool, Mode, Totals } from './wire.js';

export const DEFAULT_WARN_ABOVE = 40;

/** What the rules need to know of a tool. */
export interface Switchable {
  readonly group: string;
  readonly originalName: string;
  /** A built-in starts on in these modes. */
  readonly modes?: readonly Mode[];
  /** Any other tool starts on, unless its server's `default` says otherwise. */
  readonly startsOff?: boolean;
  readonly context?: string;
}

/** What applies to one caller and one tool, apart from the user's choices. */
export interface Overrides {
  /** What the operator's policy forces it to be. */
  readonly forced?: boolean;
  /** What the tool's gate is waiting for. */
  readonly locked?: string;
  /** The contexts that the caller asked for. */
  readonly contexts?: readonly string[];
}

/** The first that applies wins: the policy, a gate, the tool's row, its group's row, the default. */
export function isEnabled(tool: Switchable, choices: Choices, { forced, locked, contexts }: Overrides = {}): boolean {
  if (tool.context !== undefined && !contexts?.includes(tool.context)) return false;
  if (forced !== undefined) return forced;
  if (locked !== undefined) return false;
  if (tool.context !== undefined) return true;
  const rows = choices.groups.get(tool.group);
  const chosen = rows?.get(tool.originalName) ?? rows?.get(WHOLE_GROUP);
  return chosen ?? (tool.modes ? tool.modes.includes(choices.mode) : !tool.startsOff);
}

type Switch = Pick<CatalogTool, 'enabled' | 'locked'>;

/** A group's switch turns everything off only when everything that can be on is on. */
export function nextGroupState(tools: readonly Switch[]): boolean {
  return !tools.filter((tool) => !tool.locked).every((tool) => tool.enabled);
}

/** What a group's switch shows. Locked tools do not count. */
export function groupState(tools: readonly Switch[]): 'on' | 'off' | 'mixed' {
  if (!tools.some((tool) => tool.enabled && !tool.locked)) return 'off';
  return nextGroupState(tools) ? 'mixed' : 'on';
}

/** The totals that the picker's button, its footer and its warning all show. */
export function totalsOf(tools: Iterable<Pick<CatalogTool, 'enabled' | 'tokens'>>, warnAbove: number): Totals {
  let enabled = 0;
  let total = 0;
  let tokens = 0;
  for (const tool of tools) {
    total++;
    if (!tool.enabled) continue;
    enabled++;
    tokens += tool.tokens;
  }
  return { enabled, total, tokens, tooMany: enabled > warnAbove };
}
