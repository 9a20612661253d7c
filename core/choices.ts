import type { ChoiceChange, ChoiceRow, Mode } from './wire.js';

/** The `tool` of the row that applies to a whole group. */
export const WHOLE_GROUP = '*';

/** One group's rows, by original name. */
export type GroupChoices = ReadonlyMap<string, boolean>;

/** All that one user has chosen. Immutable: a group's map is replaced when its rows change. */
export interface Choices {
  readonly mode: Mode;
  readonly groups: ReadonlyMap<string, GroupChoices>;
}

export const NO_CHOICES: Choices = { mode: 'chat', groups: new Map() };

export function clearsGroup({ clear }: ChoiceChange, group: string): boolean {
  return clear === 'all' || clear === group || (clear === 'builtin' && group.startsWith('builtin:'));
}

export function applyChange(choices: Choices, change: ChoiceChange): Choices {
  const groups = new Map([...choices.groups].filter(([group]) => !clearsGroup(change, group)));
  const copies = new Map<string, Map<string, boolean>>();
  for (const { group, tool, enabled } of change.set ?? []) {
    const rows = copies.get(group) ?? new Map(groups.get(group));
    copies.set(group, rows.set(tool, enabled));
    groups.set(group, rows);
  }
  return { mode: change.mode ?? choices.mode, groups };
}

export function rowsOf(group: string, rows: GroupChoices | undefined): ChoiceRow[] {
  return [...(rows ?? [])].map(([tool, enabled]) => ({ group, tool, enabled }));
}

/** A group's switch also applies to tools that are added later, so it replaces the tools' own rows. */
export function groupChange(group: string, enabled: boolean): ChoiceChange {
  return { clear: group, set: [{ group, tool: WHOLE_GROUP, enabled }] };
}

/** A mode sets the built-ins and leaves the other sources alone. */
export function modeChange(mode: Mode): ChoiceChange {
  return { clear: 'builtin', mode };
}
