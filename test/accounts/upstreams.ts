import { text } from 'node:stream/consumers';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { expect, onTestFinished } from 'vitest';
import { startOpenIdProvider } from '../support/openid-provider.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { startScripted, tool } from '../support/servers/scripted.js';

const sendJson = (response, value, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));

/**
 * An MCP server that knows its callers by `identify(request)`. Everyone has `whoami`, and each account a tool of its
 * own. `open` lets anyone list, so that only a call is refused.
 */
export async function startAccountServer({ identify, challenge = () => 'Bearer', open = false, intercept, revision }) {
  const accounts = new WeakMap();
  const requests = [];
  const ran = [];
  const refuse = (response, status = 401, header = challenge()) =>
    void response.writeHead(status, { 'www-authenticate': header }).end();
  const server = await startScripted({
    revision,
    intercept(request, response) {
      if (intercept?.(request, response)) return true;
      if (request.url.startsWith('/.well-known/')) return !!response.writeHead(404).end();
      requests.push(request.headers);
      accounts.set(response, identify(request));
      return false;
    },
    on: {
      ...(!open && {
        [revision ? 'server/discover' : 'initialize']: async (_, { response }) => {
          if (!(await accounts.get(response))) return refuse(response);
          const capabilities = { tools: {} };
          if (revision) return { supportedVersions: [revision], capabilities };
          response.setHeader('mcp-session-id', crypto.randomUUID());
          return { protocolVersion: '2025-11-25', capabilities };
        },
      }),
      async 'tools/list'(_, { response }) {
        const account = await accounts.get(response);
        if (!account && !open) return refuse(response);
        return { tools: [tool('whoami'), tool('write'), ...(account ? [tool(`for_${account.name}`)] : [])] };
      },
      async 'tools/call'({ name }, { response }) {
        const account = await accounts.get(response);
        if (!account) return refuse(response);
        if (name === 'write' && !account.scope?.includes('write')) {
          return refuse(response, 403, 'Bearer error="insufficient_scope", scope="write"');
        }
        ran.push(account.name);
        return { content: [{ type: 'text', text: account.name }] };
      },
    },
  });
  onTestFinished(server.close);
  return { ...server, requests, ran };
}

/** Takes `key-of-NAME` in one header. */
export function startKeyServer({ header = 'authorization', ...options } = {}) {
  const identify = ({ headers }) => {
    const name = /^(?:Bearer )?key-of-(\w+)$/.exec(headers[header] ?? '')?.[1];
    return name && { name };
  };
  return startAccountServer({ identify, ...options });
}

/** A server behind a real OAuth provider, which rotates refresh tokens and ends a sign-in when one is used twice. */
export async function startOAuthServer({ tokenSeconds = 3600, ...options } = {}) {
  const provider = await startOpenIdProvider({ scopes: ['read', 'write'], tokenSeconds });
  onTestFinished(provider.close);
  const keys = createRemoteJWKSet(new URL(`${provider.issuer}/jwks`), { timeoutDuration: 60_000 });
  const seen = new Set();
  const expired = new Set();
  const server = await startAccountServer({
    ...options,
    challenge: () => `Bearer resource_metadata="${new URL('/about', server.url)}", scope="read"`,
    intercept: (request, response) =>
      request.url === '/about' &&
      sendJson(response, { resource: server.url, authorization_servers: [provider.issuer] }),
    async identify({ headers }) {
      const token = headers.authorization?.slice('Bearer '.length);
      if (!token || expired.has(token)) return undefined;
      seen.add(token);
      const { payload } = await jwtVerify(token, keys, { issuer: provider.issuer, audience: server.url }).catch(
        () => ({}),
      );
      return payload && { name: payload.sub, scope: payload.scope };
    },
  });
  return {
    ...server,
    provider,
    seen,
    tokenRequests: () => provider.requests.filter((path) => path === '/token').length,
    /** Refuses every token that it has seen so far. */
    expireTokens() {
      for (const token of seen) expired.add(token);
    },
  };
}

/** A server that is its own provider and says what the test tells it to, for what a real provider would not say. */
export async function startPosedProvider(pose = () => ({})) {
  const requests = [];
  const server = await listenOnLoopback(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    const { resource, metadata, answers } = pose(origin);
    const answer = {
      '/.well-known/oauth-protected-resource/mcp': {
        resource: server.url,
        authorization_servers: [origin],
        ...resource,
      },
      '/.well-known/oauth-authorization-server': {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
        ...metadata,
      },
      '/register': { client_id: 'registered', redirect_uris: [] },
      '/token': { access_token: 'a-posed-token', token_type: 'Bearer' },
      ...answers,
    }[request.url];
    if (typeof answer === 'function') answer(response);
    else if (answer) sendJson(response, answer);
    else response.writeHead(401).end();
  });
  const { origin } = new URL(server.url);
  onTestFinished(server.close);
  return { ...server, origin, requests };
}

/** The steps of a browser on the gateway's own origin, up to the provider's door. */
export async function beginSignIn(user, id, startAt = (url) => url) {
  const begun = await user.send('POST', `/api/servers/${id}/sign-in`);
  expect(begun.status, begun.text).toBe(200);
  const [cookie] = begun.headers.get('set-cookie').split(';');
  const page = await (await fetch(startAt(begun.body.url), { headers: { cookie } })).text();
  const next = new URL(/data-next="([^"]+)"/.exec(page)[1].replaceAll('&#38;', '&'));
  const comeBack = async (url, headers = { cookie }) => {
    const response = await fetch(url, { headers });
    return { status: response.status, text: await response.text() };
  };
  /** As a posed provider would send the browser back. */
  const callback = `${next.searchParams.get('redirect_uri')}?code=a-code&state=${next.searchParams.get('state')}`;
  return { ...begun.body, next, comeBack, callback };
}

export async function signIn(user, id, { provider }, account) {
  const { next, comeBack } = await beginSignIn(user, id);
  const { status, text } = await comeBack(await provider.signIn(next, account));
  expect(status, text).toBe(200);
}

export const groupOf = async (user, id) => (await user.catalog()).groups.find((group) => group.id === `mcp:${id}`);
export const whoIs = async (user, id) => {
  const { body } = await user.call(`${id}__whoami`);
  return body.content?.[0].text ?? body.code;
};
export const giveKey = (user, id, token) => user.send('PUT', `/api/servers/${id}/credential`, { token });
