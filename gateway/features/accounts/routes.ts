import * as z from 'zod';
import { serverGroupId } from '../../../core/groups.js';
import type { Group, SignInStart } from '../../../core/wire.js';
import { publicUrlOf } from '../../auth/public-url.js';
import type { RunningCalls } from '../../calls/running-calls.js';
import { describeSource } from '../../catalog/descriptions.js';
import { json, type Route, type RouteInput, route, wireType } from '../../http/route.js';
import { GatewayError, quote } from '../../kernel/errors.js';
import type { Runtime } from '../../runtime.js';
import type { AccountServer } from '../../sources/servers/accounts/account-server.js';
import { dropCredential, saveCredential } from '../../sources/servers/accounts/records.js';
import { ServerSource } from '../../sources/servers/server-source.js';
import { ticketCookie } from './ticket-cookie.js';

export type AccountsRuntime = Pick<Runtime, 'config' | 'store' | 'bus' | 'log' | 'instanceId' | 'inBackground'>;

const credential = z.strictObject({
  token: z
    .string()
    .max(16_000)
    .refine((token) => /^[ -~]+$/.test(token.trim()), 'Must be printable ASCII, and not empty')
    .describe('An API key or an access token. It is never returned'),
});

function find({ view, id }: RouteInput): { source: ServerSource; server: AccountServer } {
  const source = view.source(serverGroupId(id));
  if (!(source instanceof ServerSource)) throw new GatewayError('not_found', `There is no server ${quote(id)}.`);
  const server = source.accountServer;
  if (server?.kind) return { source, server };
  throw new GatewayError('conflict', `The server ${quote(id)} does not take its users' own accounts.`);
}

async function signIn(runtime: AccountsRuntime, input: RouteInput): Promise<Response> {
  const { c, principal } = input;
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

async function setCredential(runtime: AccountsRuntime, input: RouteInput, token: string): Promise<Group> {
  const { principal } = input;
  const { source, server } = find(input);
  await saveCredential(runtime, server.ref, principal.user, { token });
  await source.firstListingFor(principal);
  return describeSource(input.view, source);
}

async function signOut(runtime: AccountsRuntime, input: RouteInput): Promise<void> {
  const { principal } = input;
  const { server } = find(input);
  const dropped = await dropCredential(runtime, server.ref, principal.user);
  if (!dropped?.authority) return;
  const { revokeTokens } = await import('../../sources/servers/accounts/oauth/tokens.js');
  runtime.inBackground('Revoking a token', revokeTokens(server, dropped));
}

/** Signing in and giving a key make requests to a server, so they count as calls. */
export function createRoutes(runtime: AccountsRuntime, running: RunningCalls): Route[] {
  return [
    route('POST /servers/{id}/sign-in', {
      operationId: 'beginSignIn',
      summary: "Begins the caller's OAuth sign-in to a server, which their browser finishes within ten minutes",
      scope: 'switch',
      response: wireType<SignInStart>(),
      handle: (input) => running.track(input.view, () => signIn(runtime, input)),
    }),
    route('PUT /servers/{id}/credential', {
      operationId: 'setCredential',
      summary: "Gives a server the caller's own key or token. The status says whether the server took it",
      scope: 'switch',
      body: credential,
      response: wireType<Group>(),
      handle: (input) => running.track(input.view, () => setCredential(runtime, input, input.body.token.trim())),
    }),
    route('DELETE /servers/{id}/credential', {
      operationId: 'removeCredential',
      summary: 'Signs the caller out of a server',
      scope: 'switch',
      status: 204,
      handle: (input) => signOut(runtime, input),
    }),
  ];
}
