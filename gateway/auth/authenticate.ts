// Apart from access.ts, whose types lead to the database drivers', which a user's compiler must not need.
import type { Caller } from '../../core/scopes.js';

/** Tells who is calling, from an app's own cookies or headers. `null` means nobody. It must not read the body. */
export type Authenticate = (request: Request) => Caller | null | undefined | Promise<Caller | null | undefined>;
