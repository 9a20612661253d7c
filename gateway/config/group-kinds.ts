// A rule for "github" or "mpc:github" instead of "mcp:github" would match nothing, and leave open what it was meant
// to close. These checks are apart from the schemas, because an app that embeds the gateway can add kinds of source.
import { parseGroupId } from '../../core/groups.js';
import type { Reporter } from './findings.js';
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

/** Reports the groups, in the policy's rules and in shared profiles, that are of no kind of source. */
export function checkGroupKinds(given: unknown, reporter: Reporter, extraKinds: readonly string[] = []): void {
  const kinds = [...BUILT_IN_KINDS, ...extraKinds];
  for (const [list, rules] of entriesAt(given, 'policy')) {
    for (const [index, rule] of Array.isArray(rules) ? rules.entries() : []) {
      const group = valueAt(rule, ['group']);
      if (typeof group !== 'string' || group.trim() === '' || hasKnownKind(group, kinds)) continue;
      reporter.at('policy', list, index, 'group').fail(describeUnknownKind(group, kinds));
    }
  }
  for (const [name, profile] of entriesAt(given, 'sharedProfiles')) {
    for (const [id] of entriesAt(profile, 'groups')) {
      // The schema refuses an id with a `*`.
      if (id.includes('*') || kinds.includes(parseGroupId(id)?.source ?? '')) continue;
      reporter.at('sharedProfiles', name, 'groups', id).failKey(describeUnknownKind(id, kinds));
    }
  }
}
