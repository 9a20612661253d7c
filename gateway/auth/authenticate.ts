// This is not in access.ts, whose types import the database drivers' types. A user's compiler must not need those.
import type { Caller } from '../../core/scopes.js';

/** Tells who is calling, from an app's own cookies or headers. `null` means nobody. It must not read the body. */
export type Authenticate = (request: Request) => Caller | null | undefined | Promise<Caller | null | undefined>;
