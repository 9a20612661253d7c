// A rule for "github" or "mpc:github" instead of "mcp:github" would match nothing, and leave open what it was meant
// to close. These checks are apart from the schemas, because an app that embeds the gateway can add kinds of source.
import { parseGroupId } from '../../core/groups.js';
import type { Finding } from './findings.js';
import { entriesAt, valueAt } from './value-at.js';

const BUILT_IN_KINDS = ['builtin', 'mcp', 'webmcp'];

/** `group` is a group's id, or a pattern for one. */
export function hasKnownKind(group: string, kinds: readonly string[]): boolean {
  return group.startsWith('*') || kinds.some((kind) => group.startsWith(`${kind}:`) || group.startsWith(`${kind}*`));
}

export function describeUnknownKind(group: string, kinds: readonly string[]): string {
  const starts = kinds.map((kind) => `${kind}:`);
  const example = `mcp:${parseGroupId(group)?.key ?? group}`;
  return `must be a group's id, which starts with ${starts.slice(0, -1).join(', ')} or ${starts.at(-1)}, as in "${example}".`;
}

/** The rules whose `group` pattern fits no kind of source. Paths start inside the policy, which may be unchecked. */
export function checkPolicyGroups(policy: unknown, extraKinds: readonly string[] = []): Finding[] {
  const kinds = [...BUILT_IN_KINDS, ...extraKinds];
  return entriesAt(policy).flatMap(([list, rules]) =>
    (Array.isArray(rules) ? rules : []).flatMap((rule, index) => {
      const group = valueAt(rule, ['group']);
      if (typeof group !== 'string' || group.trim() === '' || hasKnownKind(group, kinds)) return [];
      return { path: [list, index, 'group'], cause: describeUnknownKind(group, kinds) };
    }),
  );
}

/** The groups of shared profiles that are of no kind of source. Paths start at a profile's name. */
export function checkProfileGroups(profiles: unknown, extraKinds: readonly string[] = []): Finding[] {
  const kinds = [...BUILT_IN_KINDS, ...extraKinds];
  return entriesAt(profiles).flatMap(([name, profile]) =>
    entriesAt(profile, 'groups')
      // The schema refuses an id with a `*`.
      .filter(([id]) => !id.includes('*') && !kinds.includes(parseGroupId(id)?.source ?? ''))
      .map(([id]) => ({ path: [name, 'groups', id], cause: describeUnknownKind(id, kinds), inKey: true })),
  );
}
