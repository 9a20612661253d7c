import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import Provider from 'oidc-provider';
import MemoryAdapter from 'oidc-provider/lib/adapters/memory_adapter.js';

export const TOOLBAY_SCOPES = ['read', 'switch', 'call', 'approve', 'manage'].map((scope) => `toolbay:${scope}`);

const page = (body) => `<!doctype html><html lang="en"><title>Provider</title>${body}</html>`;
const LOGIN_PAGE = page('<form><label>Account <input name="account"></label><button>Continue</button></form>');

async function newKey(alg = 'ES256') {
  const { privateKey } = await generateKeyPair(alg, { extractable: true });
  return { alg, privateKey, jwk: { ...(await exportJWK(privateKey)), kid: crypto.randomUUID(), alg, use: 'sig' } };
}

/**
 * `oidc-provider` on loopback. It lets clients register, asks only for an account's name, and issues a JWT for
 * whichever resource is asked for. `claims` adds to those, by account.
 */
export async function startOpenIdProvider({
  scopes = TOOLBAY_SCOPES,
  claims = {},
  tokenSeconds = 3600,
  refresh = true,
} = {}) {
  const requests = [];
  const clients = [];
  const grants = [];
  let keys = [await newKey()];
  let provider: Provider;
  let answer: ReturnType<Provider['callback']>;
  let isDown = false;

  async function interact(request, response) {
    const { prompt, params, session } = await provider.interactionDetails(request, response);
    const accountId = new URL(request.url, issuer).searchParams.get('account') ?? session?.accountId;
    if (!accountId) return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE);
    if (accountId === 'refused') return provider.interactionFinished(request, response, { error: 'access_denied' });
    if (prompt.name === 'login') return provider.interactionFinished(request, response, { login: { accountId } });
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope ?? '');
    if (params.resource) grant.addResourceScope(params.resource, params.scope ?? '');
    grants.push(grant);
    return provider.interactionFinished(request, response, { consent: { grantId: await grant.save() } });
  }

  const server = createServer((request, response) => {
    requests.push(request.url);
    if (isDown) response.writeHead(503).end();
    else if (request.url.startsWith('/interaction/')) interact(request, response).catch(() => response.destroy());
    else answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;

  /** Its keys and clients are fixed when it is made, so it is made anew when they change. */
  function configure() {
    provider = new Provider(issuer, {
      clients,
      // Its own store, wrapped so that it does not warn about being used.
      adapter: class extends MemoryAdapter {},
      jwks: { keys: keys.map(({ jwk }) => jwk) },
      cookies: { keys: ['a-cookie-key-for-tests'], long: { sameSite: 'lax' } },
      scopes: ['openid', 'offline_access', ...scopes],
      claims: { openid: ['sub'], profile: ['name'] },
      conformIdTokenClaims: false,
      clientDefaults: { id_token_signed_response_alg: 'ES256' },
      clientBasedCORS: (_context, origin, client) => client.redirectUris.some((uri) => new URL(uri).origin === origin),
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, name: claims[sub]?.name }) }),
      extraTokenClaims: (_context, token) => claims[token.accountId],
      issueRefreshToken: (_context, client) => refresh && client.grantTypeAllowed('refresh_token'),
      renderError(context, problem) {
        context.body = problem;
      },
      ttl: {
        AccessToken: tokenSeconds,
        IdToken: 3600,
        RefreshToken: 3600,
        Grant: 3600,
        Session: 3600,
        Interaction: 600,
      },
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        revocation: { enabled: true },
        rpInitiatedLogout: {
          logoutSource(context, form) {
            context.body = page(`${form}<button form="op.logoutForm" name="logout" value="yes">Yes, sign out</button>`);
          },
        },
        resourceIndicators: {
          getResourceServerInfo: () => ({
            scope: scopes.join(' '),
            accessTokenFormat: 'jwt',
            jwt: { sign: { alg: 'ES256' } },
          }),
        },
      },
    });
    answer = provider.callback();
  }
  configure();

  return {
    issuer,
    /** The path and query of each request so far. */
    requests,
    setDown(value) {
      isDown = value;
    },
    /** As if every user had withdrawn their consent. */
    revokeGrants: () => Promise.all(grants.splice(0).map((grant) => grant.destroy())),
    /** Registers a public client that returns to `redirectUri`. */
    addClient(clientId, redirectUri) {
      clients.push({
        client_id: clientId,
        token_endpoint_auth_method: 'none',
        grant_types: ['authorization_code', 'refresh_token'],
        redirect_uris: [redirectUri],
        post_logout_redirect_uris: [redirectUri],
      });
      configure();
    },
    async rotateKey({ keepOld = true, alg = 'ES256' } = {}) {
      keys = [await newKey(alg), ...(keepOld ? keys : [])];
      configure();
    },
    withdrawOldKeys() {
      keys = keys.slice(0, 1);
      configure();
    },
    /** A token under its newest key, with no sign-in. */
    sign(payload, header = {}) {
      const [{ alg, privateKey, jwk }] = keys;
      return new SignJWT({ iss: issuer, exp: Math.floor(Date.now() / 1000) + 3600, ...payload })
        .setProtectedHeader({ alg, kid: jwk.kid, ...header })
        .sign(privateKey);
    },
    /** Does what a user's browser would with a sign-in link, and gives the address that it is sent back to. */
    async signIn(link, account): Promise<URL> {
      const cookies = new Map();
      let url = new URL(link);
      while (url.origin === issuer) {
        if (url.pathname.startsWith('/interaction/')) url.searchParams.set('account', account);
        const response = await fetch(url, {
          redirect: 'manual',
          headers: { cookie: [...cookies.values()].join('; ') },
        });
        for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
        const text = await response.text();
        if (!response.headers.has('location')) throw new Error(`The provider answered ${response.status}: ${text}`);
        url = new URL(response.headers.get('location'), url);
      }
      return url;
    },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
