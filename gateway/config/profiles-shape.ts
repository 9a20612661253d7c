import * as z from 'zod/mini';
import { MODES } from '../../core/modes.js';
import { PROFILE_NAME_RULE, toProfileName } from '../../core/profile-names.js';
import type { SharedProfile } from '../../core/profile-wire.js';
import { mapOf, object, optional } from './object-shapes.js';
import { flagOr, listOf, must, oneOf, type Shape, text } from './value-shapes.js';

/** Why a text that was meant to name one group or tool does not. */
export const NO_PATTERNS = 'A shared profile takes exact names, not patterns';

const isExact = (name: string): boolean => !name.includes('*');
const groupId = z.string().check(must(isExact, `has a *. ${NO_PATTERNS}.`));
const toolName = text.check(must(isExact, `has a *. ${NO_PATTERNS}; for a whole group, write true.`));
const profileName = z.string().check(
  must(toProfileName, `cannot name a profile. A name is ${PROFILE_NAME_RULE}.`),
  z.overwrite((name: string) => toProfileName(name) ?? name),
);

export const sharedProfiles: Shape<Record<string, SharedProfile>> = mapOf(
  object({
    description: optional(text, 'The tooltip in the list of profiles.'),
    groups: optional(
      mapOf(flagOr('a list of names', listOf(toolName)), groupId),
      'By group id: `true` for all of its tools, or a list of exact original names. All else is off.',
    ),
    mode: optional(oneOf(MODES), "Switches on this mode's built-in tools, in the groups that are not named."),
  }),
  profileName,
);
