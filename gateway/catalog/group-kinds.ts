import { describeUnknownKind, hasKnownKind } from '../config/group-kinds.js';
import { type ErrorCode, GatewayError, quote } from '../kernel/errors.js';
import type { View } from './view.js';

/** A mistyped kind, as in `mpc:github`, would make a switch or a rule do nothing, so it is refused. */
export function requireKnownKind(
  { inventory: { kinds } }: View,
  group: string,
  place = quote(group),
  code: ErrorCode = 'malformed',
): void {
  if (!hasKnownKind(group, kinds))
    throw new GatewayError(code, `${place} ${describeUnknownKind(group.slice(0, 120), kinds)}`);
}
