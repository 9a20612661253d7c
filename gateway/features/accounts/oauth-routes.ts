// The steps of a sign-in to a server that run in the user's browser, which sends no token.

import type { Context } from 'hono';
import { getCookie } from 'hono/cookie';
import { isListedOrigin } from '../../auth/origins.js';
import { publicUrlOf } from '../../auth/public-url.js';
import type { Config } from '../../config/types.js';
import { toGatewayError } from '../../http/problem.js';
import { GatewayError } from '../../kernel/errors.js';
import type { Runtime } from '../../runtime.js';
import { clientDocumentUrl, describeClient } from '../../sources/servers/accounts/oauth/client-document.js';
import { type Flow, isTicketOf, readFlow, takeFlow } from '../../sources/servers/accounts/oauth/flows.js';
import type { ServerRegistry } from '../../sources/servers/server-registry.js';
import { failurePage, leavingPage, signedInPage, ticketPage } from './oauth-pages.js';
import { ticketCookie } from './ticket-cookie.js';

const ANOTHER_BROWSER =
  'This sign-in was not begun in this browser, so nothing was connected. If someone sent you here, close this page. Otherwise, allow cookies and start again.';

async function flowOf(c: Context, find: (state: string) => Promise<Flow | undefined>): Promise<[Flow, string]> {
  const state = c.req.query('state') ?? '';
  const flow = /^[\w-]{43}$/.test(state) ? await find(state) : undefined;
  if (!flow)
    throw new GatewayError('not_found', 'This sign-in is over, or took more than ten minutes. Start it again.');
  return [flow, state];
}

function hasTicket(c: Context, flow: Flow, state: string): boolean {
  return isTicketOf(flow, getCookie(c, ticketCookie(flow.gatewayUrl, state).name));
}

/** Whoever begins a sign-in can claim any `Origin`, so the claim counts only for a page that the operator trusts. */
function mayHandOverTicket(page: string, config: Config): boolean {
  return isListedOrigin(page, config) && (config.origins[page]?.includes('switch') ?? true);
}

/** A page on another origin cannot set the gateway's cookie, so it hands the ticket to its popup, which can. */
async function start(c: Context, runtime: Pick<Runtime, 'config' | 'store' | 'bus' | 'log'>): Promise<Response> {
  const [flow, state] = await flowOf(c, (wanted) => readFlow(runtime, wanted));
  if (hasTicket(c, flow, state)) return leavingPage(flow.title, flow.authorizationUrl);
  if (!flow.page || !mayHandOverTicket(flow.page, runtime.config)) throw new GatewayError('forbidden', ANOTHER_BROWSER);
  return ticketPage(flow.title, { page: flow.page, ...ticketCookie(flow.gatewayUrl, state) }, ANOTHER_BROWSER);
}

async function callback(
  c: Context,
  runtime: Pick<Runtime, 'config' | 'store' | 'bus' | 'log'>,
  registry: ServerRegistry,
): Promise<Response> {
  const [flow, state] = await flowOf(c, (wanted) => takeFlow(runtime, wanted));
  if (!hasTicket(c, flow, state)) throw new GatewayError('forbidden', ANOTHER_BROWSER);
  const { finishSignIn } = await import('../../sources/servers/accounts/oauth/sign-in.js');
  await finishSignIn(runtime, registry.clientFor(flow.place.owner), flow, new URL(c.req.url).searchParams);
  const response = signedInPage(flow.title);
  const { name, attributes } = ticketCookie(flow.gatewayUrl, state, 0);
  response.headers.set('set-cookie', `${name}=; ${attributes}`);
  return response;
}

export async function answerOAuth(
  step: 'start' | 'callback' | 'client.json',
  c: Context,
  runtime: Pick<Runtime, 'config' | 'store' | 'bus' | 'log'>,
  registry: ServerRegistry,
): Promise<Response> {
  const { config, log } = runtime;
  if (step === 'client.json') {
    const gatewayUrl = publicUrlOf(c, config);
    return c.json({ client_id: clientDocumentUrl(gatewayUrl), ...describeClient(gatewayUrl) });
  }
  return (step === 'start' ? start : callback)(c, runtime, registry).catch((error: unknown) => {
    const { message, status } = toGatewayError(error, log);
    return failurePage(message, status);
  });
}
