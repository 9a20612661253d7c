import * as z from 'zod';
import { serverGroupId } from '../../../core/groups.js';
import type { Group, SignInStart } from '../../../core/wire.js';
import { publicUrlOf } from '../../auth/public-url.js';
import { describeSource } from '../../catalog/descriptions.js';
import { json, type Route, type RouteInput, route } from '../../http/route.js';
import { group } from '../../http/schemas.js';
import { GatewayError, quote } from '../../kernel/errors.js';
import type { AccountServer } from '../../sources/servers/accounts/account-server.js';
import { dropCredential, saveCredential } from '../../sources/servers/accounts/records.js';
import { ServerSource } from '../../sources/servers/server-source.js';
import { ticketCookie } from './ticket-cookie.js';

type Input = RouteInput<unknown, unknown>;

const credential = z.strictObject({
  token: z
    .string()
    .max(16_000)
    .refine((token) => /^[ -~]+$/.test(token.trim()), 'Must be printable ASCII, and not empty')
    .describe('An API key or an access token. It is never returned'),
});

const signInStart = z.object({
  url: z.string().describe("Where to send the user's browser"),
  ticket: z.string().describe("For a page on another origin to hand to the popup. The gateway's own gets a cookie"),
}) satisfies z.ZodType<SignInStart>;

function find({ view, id }: Input): { source: ServerSource; server: AccountServer } {
  const source = view.source(serverGroupId(id));
  if (!(source instanceof ServerSource)) throw new GatewayError('not_found', `There is no server ${quote(id)}.`);
  const server = source.accountServer;
  if (server?.kind) return { source, server };
  throw new GatewayError('conflict', `The server ${quote(id)} does not take its users' own accounts.`);
}

/** Each of these makes requests to a server, so it counts as a call. */
async function asCall<T>({ calls, principal }: Input, work: () => Promise<T>): Promise<T> {
  const allowance = calls.limits.enter(principal.user);
  try {
    return await work();
  } finally {
    allowance.inFlight--;
  }
}

async function signIn(input: Input): Promise<Response> {
  const { c, principal, runtime } = input;
  const { source, server } = find(input);
  if (server.kind === 'key') throw new GatewayError('key_needed', `${server.title} takes a key, not a sign-in.`);
  const { beginSignIn } = await import('../../sources/servers/accounts/oauth/sign-in.js');
  await source.firstListingFor(principal);
  const gatewayUrl = publicUrlOf(c, runtime.config);
  const request = {
    user: principal.user,
    gatewayUrl,
    page: c.req.header('origin'),
    challenge: source.accounts?.challenge,
  };
  const { state, ticket } = await beginSignIn(server, request);
  const start: SignInStart = { url: `${gatewayUrl}/oauth/start?state=${state}`, ticket };
  const { name, attributes } = ticketCookie(gatewayUrl, state);
  return json(start, 200, { 'cache-control': 'no-store', 'set-cookie': `${name}=${ticket}; ${attributes}; HttpOnly` });
}

async function setCredential(input: Input, token: string): Promise<Group> {
  const { principal, runtime } = input;
  const { source, server } = find(input);
  await saveCredential(runtime, server.place, principal.user, { token });
  await source.firstListingFor(principal);
  return describeSource(input.view, source);
}

async function signOut(input: Input): Promise<void> {
  const { principal, runtime } = input;
  const { server } = find(input);
  const dropped = await dropCredential(runtime, server.place, principal.user);
  if (!dropped?.authority) return;
  const { revokeTokens } = await import('../../sources/servers/accounts/oauth/tokens.js');
  runtime.inBackground('Revoking a token', revokeTokens(server, dropped));
}

export const ACCOUNT_ROUTES: Route[] = [
  route({
    method: 'post',
    path: '/servers/{id}/sign-in',
    operationId: 'beginSignIn',
    summary: "Begins the caller's OAuth sign-in to a server, which their browser finishes within ten minutes",
    scope: 'switch',
    response: signInStart,
    handle: (input) => asCall(input, () => signIn(input)),
  }),
  route({
    method: 'put',
    path: '/servers/{id}/credential',
    operationId: 'setCredential',
    summary: "Gives a server the caller's own key or token. The status says whether the server took it",
    scope: 'switch',
    body: credential,
    response: group,
    handle: (input) => asCall(input, () => setCredential(input, input.body.token.trim())),
  }),
  route({
    method: 'delete',
    path: '/servers/{id}/credential',
    operationId: 'removeCredential',
    summary: 'Signs the caller out of a server',
    scope: 'switch',
    status: 204,
    handle: signOut,
  }),
];
