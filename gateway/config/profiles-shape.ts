import { MODES } from '../../core/modes.js';
import { PROFILE_NAME_RULE, toProfileName } from '../../core/profile-names.js';
import type { SharedProfile } from '../../core/profile-wire.js';
import type { Place } from './place.js';
import { fields, flag, listOf, mapOf, oneOf, type Shape, text } from './shapes.js';

/** Why a text that was meant to name one group or tool does not. */
export const NO_PATTERNS = 'A shared profile takes exact names, not patterns';

function groupId(id: string, place: Place): string | undefined {
  return id.includes('*') ? place.failKey(`has a *. ${NO_PATTERNS}.`) : id;
}

const toolNames = listOf((value, place) => {
  const name = text(value, place);
  return name?.includes('*') ? place.fail(`has a *. ${NO_PATTERNS}; for a whole group, write true.`) : name;
});

export const sharedProfiles: Shape<Record<string, SharedProfile>> = mapOf(
  fields<SharedProfile>({
    description: text,
    groups: mapOf((value, place) => (Array.isArray(value) ? toolNames(value, place) : flag(value, place)), groupId),
    mode: oneOf(MODES),
  }),
  (name, place) => toProfileName(name) ?? place.failKey(`cannot name a profile. A name is ${PROFILE_NAME_RULE}.`),
);
