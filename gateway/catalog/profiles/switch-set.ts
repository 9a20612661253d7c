import { type Choices, type GroupChoices, WHOLE_GROUP } from '../../../core/choices.js';
import type { ProfileInfo, SharedProfile } from '../../../core/profile-wire.js';

/** One set of switches: a user's unnamed one, a profile of theirs, or a shared profile. */
export interface SwitchSet {
  /** Empty for the unnamed one. */
  readonly name: string;
  readonly owner: ProfileInfo['owner'];
  readonly description?: string;
  readonly choices: Choices;
}

const ALL_OFF: GroupChoices = new Map([[WHOLE_GROUP, false]]);

/** Has an answer for every group, so that no server or page that comes later widens a shared profile. */
class AllowList extends Map<string, GroupChoices> {
  followsMode = false;

  override get(group: string): GroupChoices | undefined {
    return super.get(group) ?? (this.followsMode && group.startsWith('builtin:') ? undefined : ALL_OFF);
  }
}

export function allowListOf({ groups = {}, mode }: SharedProfile): Choices {
  const list = new AllowList();
  list.followsMode = mode !== undefined;
  for (const [group, allowed] of Object.entries(groups)) {
    const rows = new Map([[WHOLE_GROUP, allowed === true]]);
    for (const tool of Array.isArray(allowed) ? allowed : []) rows.set(tool, true);
    list.set(group, rows);
  }
  return { mode: mode ?? 'chat', groups: list };
}

/** What a stream sees once the profile that it is pinned to has gone. */
export const NOTHING_ON: Choices = allowListOf({});
