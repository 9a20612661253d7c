// Identifies callers in local mode. All are the same user, and differ only in their scopes.
import { DEFAULT_TOKEN_SCOPES, SCOPES } from '../../core/scopes.js';
import { GatewayError, quote } from '../kernel/errors.js';
import { CREDENTIAL_PREFIX, type LocalKey } from '../store/encryption/local-key.js';
import type { Store } from '../store/store.js';
import { BROWSER_SESSION_PREFIX, readBrowserSession } from './browser-sessions.js';
import { TOKEN_PREFIX, verifyPersonalToken } from './personal-tokens.js';
import { bearerTokenOf, LOCAL_USER, type Principal } from './principal.js';

/** The same for every credential, so that a policy for a role gives a client the tools that the console shows. */
const ROLES = ['admin'];

export const LOCAL_OWNER: Principal = { user: LOCAL_USER, roles: ROLES, scopes: SCOPES };
const LOCAL_CLIENT: Principal = { user: LOCAL_USER, roles: ROLES, scopes: DEFAULT_TOKEN_SCOPES };

/** Anyone can read this, so it names no folder. */
const HOW_TO_SIGN_IN =
  'For the console, run "toolbay open". An MCP client can run "toolbay stdio". For a script, or a client that connects by address, run "toolbay token create" and send the token as "Authorization: Bearer TOKEN". Give each command the --config or --data that the gateway has.';

export const NO_CREDENTIAL = `This gateway needs a credential. ${HOW_TO_SIGN_IN}`;

const refusal = (cause: string): GatewayError => new GatewayError('unauthenticated', `${cause} ${HOW_TO_SIGN_IN}`);

/** Whether a request has a token of a kind that local mode knows. */
export function hasLocalToken(request: Request): boolean {
  const token = bearerTokenOf(request) ?? '';
  return [CREDENTIAL_PREFIX, BROWSER_SESSION_PREFIX, TOKEN_PREFIX].some((prefix) => token.startsWith(prefix));
}

async function identifyPersonalToken(store: Store, token: string): Promise<Principal> {
  const principal = await verifyPersonalToken(store, token).catch((error: unknown) => {
    throw error instanceof GatewayError && error.code === 'unauthenticated' ? refusal(error.message) : error;
  });
  const { user, org } = principal;
  // It may have been made while the gateway had "auth", and then it is somebody else's.
  if (user !== LOCAL_USER || org !== undefined) {
    const owner = org === undefined ? quote(user) : `${quote(user)} in the org ${quote(org)}`;
    throw refusal(`The token is for ${owner}, but local mode has one user: make a token with no --user or --org.`);
  }
  return { ...principal, roles: ROLES };
}

/** Throws unless the token is valid. */
export function identifyLocally(
  key: LocalKey,
  store: Store,
  token: string | undefined,
): Principal | Promise<Principal> {
  if (!token) throw new GatewayError('unauthenticated', NO_CREDENTIAL);
  if (key.isCredential('client', token)) return LOCAL_CLIENT;
  if (key.isCredential('owner', token)) return LOCAL_OWNER;
  if (token.startsWith(TOKEN_PREFIX)) return identifyPersonalToken(store, token);
  if (token.startsWith(CREDENTIAL_PREFIX)) {
    throw refusal(
      "The credential is not from this gateway's key. If the key's file was replaced, restart the gateway.",
    );
  }
  if (!token.startsWith(BROWSER_SESSION_PREFIX)) throw refusal("The token is not one of this gateway's.");
  const session = readBrowserSession(key, token);
  if (!session) throw refusal("This browser's sign-in has ended.");
  return { ...(session.page === 'console' ? LOCAL_OWNER : LOCAL_CLIENT), expiresAt: session.expiresAt };
}

/** The caller whose rights a new personal token may inherit, in local mode. */
export function asTokenCreator(caller: Principal): Principal {
  // Any program can claim a listed origin, and a token would stay valid after the origin is removed from `origins` and have the user's role.
  if (caller.origin !== undefined && !caller.token) {
    const message = 'In local mode a listed page cannot make a token. Use the console, or "toolbay token create".';
    throw new GatewayError('forbidden', message);
  }
  // The role is not stored, or the token would be an admin's over everyone once the gateway had "auth".
  return { ...caller, roles: [] };
}
