// A mistyped kind, as in `mpc:github`, would make a switch or a rule do nothing, so it is refused.
import { GatewayError, quote } from '../kernel/errors.js';
import type { View } from './view.js';

/** `group` is a group's id, or a pattern for one. */
export function hasKnownKind({ inventory }: View, group: string): boolean {
  return group.startsWith('*') || inventory.kinds.includes(/^([^:*]*)[:*]/.exec(group)?.[1] ?? '');
}

export function describeKinds({ inventory }: View): string {
  const prefixes = inventory.kinds.map((kind) => `${kind}:`);
  return `${prefixes.slice(0, -1).join(', ')} or ${prefixes.at(-1)}`;
}

export function requireKnownKind(view: View, group: string): void {
  if (hasKnownKind(view, group)) return;
  throw new GatewayError('malformed', `The group ${quote(group)} must start with ${describeKinds(view)}.`);
}
