// A client's sign-in does not move with its server, so a server moves only if the gateway could sign in by itself.
import { registerClient } from '@modelcontextprotocol/client';
import { DEFAULT_HOST, DEFAULT_PORT } from '../../../config/locations.js';
import type { RemoteServerConfig } from '../../../config/types.js';
import { GatewayError } from '../../../kernel/errors.js';
import { IMPLEMENTATION } from '../../../kernel/version.js';
import { signInKind } from '../../../sources/servers/accounts/account-server.js';
import { describeClient } from '../../../sources/servers/accounts/oauth/client-document.js';
import { discover } from '../../../sources/servers/accounts/oauth/discovery.js';
import { createOAuthFetch } from '../../../sources/servers/accounts/oauth/oauth-fetch.js';
import { HttpClient } from '../../../sources/servers/transports/http-client.js';

const LONGEST_WAIT_MS = 5000;
const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: IMPLEMENTATION },
});

export interface SignInCheck {
  /** Why the server must stay in the client. */
  reason?: string;
  /** What the user should know of a server that moves. */
  note?: string;
}

/** The server's answer to a first request. Undefined when there is none. */
function probe(
  http: HttpClient,
  server: RemoteServerConfig,
): Promise<{ status: number; challenge?: string } | undefined> {
  const isStream = server.type === 'sse';
  const configured = Object.entries(server.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  return new Promise((resolve) => {
    setTimeout(() => resolve(undefined), LONGEST_WAIT_MS).unref();
    http.send(
      {
        url: new URL(server.url),
        method: isStream ? 'GET' : 'POST',
        headers: {
          accept: 'application/json, text/event-stream',
          ...(!isStream && { 'content-type': 'application/json' }),
        },
        privateHeaders: Object.fromEntries(configured),
        body: isStream ? undefined : INITIALIZE,
      },
      (response) => {
        resolve({ status: response.statusCode, challenge: response.headers.get('www-authenticate') ?? undefined });
        response.destroy();
      },
      () => resolve(undefined),
    );
  });
}

/** Undefined when the gateway could sign in, and else why not. */
async function whyNoSignIn(
  http: HttpClient,
  config: RemoteServerConfig,
  challenge: string | undefined,
  mayRegister: boolean,
): Promise<string | undefined> {
  const fetchFn = createOAuthFetch(http, LONGEST_WAIT_MS);
  let metadata: NonNullable<Awaited<ReturnType<typeof discover>>>['metadata'] | undefined;
  try {
    metadata = (await discover({ config }, challenge, fetchFn))?.metadata;
  } catch (error) {
    return error instanceof GatewayError ? error.message : 'Its provider did not answer as it should.';
  }
  if (!metadata) return 'It names no OAuth provider.';
  if (!metadata.registration_endpoint) return 'Its provider takes only clients that it knows.';
  if (!mayRegister) return undefined;
  const clientMetadata = describeClient(
    `http://${DEFAULT_HOST}:${DEFAULT_PORT}`,
    metadata.token_endpoint_auth_methods_supported,
  );
  return registerClient(metadata.issuer, { metadata, clientMetadata, fetchFn }).then(
    () => undefined,
    () => 'Its provider refuses to register Toolbay.',
  );
}

/** Only a registration shows whether a provider takes Toolbay, and a dry run makes none. */
export async function checkSignIn(server: RemoteServerConfig, mayRegister: boolean): Promise<SignInCheck> {
  const http = new HttpClient(false);
  try {
    const answer = await probe(http, server);
    if (!answer) return { note: 'It could not be reached, so whether it needs a sign-in is not known.' };
    if (answer.status !== 401) return {};
    if (!signInKind(server)) return { note: 'It refuses the credential in its entry.' };
    const cause = await whyNoSignIn(http, server, answer.challenge, mayRegister);
    if (cause) return { reason: `it needs a sign-in, which Toolbay could not make. ${cause.replace(/\.$/, '')}` };
    const caveat = mayRegister ? '' : ' It stays in the client if its provider then refuses to register Toolbay.';
    return { note: `It needs a sign-in of Toolbay's own: choose "Sign in" in the console.${caveat}` };
  } finally {
    http.close();
  }
}
