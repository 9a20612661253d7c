import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { discover } from '../../gateway/sources/servers/accounts/oauth/discovery.js';
import { createOAuthFetch } from '../../gateway/sources/servers/accounts/oauth/oauth-fetch.js';
import { HttpClient } from '../../gateway/sources/servers/transports/http-client.js';
import { hostedWith, signedIn } from '../api/rest.js';
import { beginSignIn, startPosedProvider } from './upstreams.js';

async function stage(pose, config = {}, options = {}) {
  const server = await startPosedProvider(pose);
  const gateway = await hostedWith({ mcpServers: { mail: { url: server.url, ...config } }, ...options });
  return { server, gateway, ada: await signedIn(gateway, 'ada') };
}

const METADATA = '/.well-known/oauth-authorization-server';
const refusalOf = async (user) => (await user.send('POST', '/api/servers/mail/sign-in')).body;

test.each([
  ['has no PKCE', { metadata: { code_challenge_methods_supported: undefined } }, 'PKCE'],
  ['names another issuer', { metadata: { issuer: 'https://other.example' } }, 'another issuer'],
  ['has a page without HTTPS', { metadata: { authorization_endpoint: 'http://plain.example/' } }, 'HTTPS'],
  [
    'has a script for a page',
    { metadata: { authorization_endpoint: 'javascript:void 0' } },
    'not what OAuth describes',
  ],
  ['is for another resource', { resource: { resource: 'https://bank.example/mcp' } }, 'another address'],
  ['registers no clients', { metadata: { registration_endpoint: undefined } }, 'oauth.clientId'],
  ['says too much', { metadata: { padding: 'x'.repeat(300_000) } }, 'larger than'],
])('a provider that %s is refused, with the cause', async (_, pose, cause) => {
  const { ada } = await stage(() => pose);
  expect(await refusalOf(ada)).toMatchObject({ status: 502, detail: expect.stringContaining(cause) });
});

test('a provider that never answers is given up on', async () => {
  const { ada } = await stage(
    () => ({ answers: { [METADATA]: () => {} } }),
    { oauth: true },
    { limits: { connectTimeoutMs: 500 } },
  );
  expect(await refusalOf(ada)).toMatchObject({ status: 504 });
});

test('a server with no OAuth asks for a key instead', async () => {
  const answers = { [METADATA]: undefined, '/.well-known/oauth-protected-resource/mcp': undefined };
  const { ada } = await stage(() => ({ answers }));
  expect(await refusalOf(ada)).toMatchObject({ code: 'key_needed' });
});

test("with a public HTTPS address, the client is the gateway's metadata document", async () => {
  const publicUrl = 'https://gateway.example/bay';
  const pose = () => ({ metadata: { client_id_metadata_document_supported: true } });
  const { server, gateway, ada } = await stage(pose, {}, { publicUrl });
  const { next } = await beginSignIn(ada, 'mail', (url) => url.replace(publicUrl, gateway.url));
  expect(await (await fetch(`${gateway.url}/oauth/client.json`)).json()).toMatchObject({
    client_id: `${publicUrl}/oauth/client.json`,
    client_name: 'Toolbay',
    redirect_uris: [next.searchParams.get('redirect_uri')],
  });
  expect(next.searchParams.get('client_id')).toBe(`${publicUrl}/oauth/client.json`);
  expect(server.requests.map(({ url }) => url)).not.toContain('/register');
});

test('a configured secret goes to its provider only, even when the server names another or redirects', async () => {
  const other = await startPosedProvider();
  let pose = {};
  const { server, ada } = await stage(() => pose, { oauth: { clientId: 'ours', clientSecret: 'hush-hush' } });
  const finish = async () => {
    const { comeBack, callback } = await beginSignIn(ada, 'mail');
    return (await comeBack(callback)).status;
  };
  expect(await finish()).toBe(200);
  const { headers, body } = server.requests.find(({ url }) => url === '/token');
  expect(headers.authorization).toBe(`Basic ${btoa('ours:hush-hush')}`);
  expect(new URLSearchParams(body).get('resource')).toBe(server.url);

  pose = { answers: { '/token': (response) => response.writeHead(307, { location: `${other.origin}/token` }).end() } };
  expect(await finish()).toBe(502);
  pose = { resource: { authorization_servers: [other.origin] } };
  expect((await refusalOf(ada)).detail).toContain('oauth.issuer');
  expect(other.requests.map(({ url }) => url)).toEqual([METADATA]);
});

test('a server that refuses every token does not cause a refresh for each call', async () => {
  let issued = 0;
  const token = (response) =>
    response.end(JSON.stringify({ access_token: `t${++issued}`, refresh_token: 'again', token_type: 'Bearer' }));
  const { ada } = await stage(() => ({ answers: { '/token': token } }));
  const { comeBack, callback } = await beginSignIn(ada, 'mail');
  await comeBack(callback);
  for (const _ of [1, 2, 3]) expect((await ada.call('mail__any')).body.detail).toContain('did not accept your sign-in');
  expect(issued).toBe(2);
});

test("signing in to a user's server is behind the address guard", async () => {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-'));
  onTestFinished(() => rmSync(data, { recursive: true, force: true }));
  const server = await startPosedProvider();
  const lax = await hostedWith({ data, allowPrivateAddresses: true });
  await (await signedIn(lax, 'ada')).send('POST', '/api/servers', { id: 'mail', url: server.url });
  await lax.close();
  const ada = await signedIn(await hostedWith({ data }), 'ada');
  expect((await refusalOf(ada)).detail).toContain('loopback, private');
  expect(server.requests.filter(({ url }) => url !== '/mcp')).toEqual([]);
});

test.each(['resource_metadata', 'authorization_servers', 'a redirect'])(
  'the address guard stops what a server leads to through %s',
  async (way) => {
    const inside = await startPosedProvider();
    const outside = await startPosedProvider(() => ({
      resource: { authorization_servers: [inside.origin] },
      answers: { '/moved': (response) => response.writeHead(302, { location: inside.url }).end() },
    }));
    // A test has no public address, so `outside` is let past the guard as if it had one.
    const [open, guarded] = [new HttpClient(false), new HttpClient(true)];
    onTestFinished(() => [open.close(), guarded.close()]);
    const client = {
      send: (request, ...rest) => (request.url.origin === outside.origin ? open : guarded).send(request, ...rest),
    };
    const named = { resource_metadata: inside.url, 'a redirect': `${outside.origin}/moved` }[way];
    const challenge = named && `Bearer resource_metadata="${named}"`;
    const failure = await discover({ config: { url: outside.url } }, challenge, createOAuthFetch(client, 15_000)).catch(
      (error) => error,
    );
    expect((failure.cause ?? failure).message).toMatch(way === 'a redirect' ? /HTTP 302/ : /loopback, private/);
    expect(inside.requests).toEqual([]);
  },
);
