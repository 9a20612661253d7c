import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { VaultRecord } from '../../gateway/sources/servers/accounts/records.js';
import { ServerAccounts } from '../../gateway/sources/servers/accounts/server-accounts.js';
import { gatewayWith, hostedWith, rest, signedIn } from '../api/rest.js';
import { sandbox } from '../cli/sandbox.js';
import { RawClient } from '../fidelity/raw-client.js';
import { beginSignIn, groupOf, signIn, startOAuthServer, whoIs } from './upstreams.js';

async function stage(serverOptions = {}, config = {}) {
  const server = await startOAuthServer(serverOptions);
  const gateway = await hostedWith({ mcpServers: { mail: { url: server.url, ...config } } });
  return { server, gateway, ada: await signedIn(gateway, 'ada'), bob: await signedIn(gateway, 'bob') };
}

test.each([undefined, '2026-07-28'])(
  'a server that answers 401 offers a sign-in, and each user reaches their own account and tools (%s)',
  async (revision) => {
    const { server, gateway, ada, bob } = await stage({ revision });
    const signedOut = { status: 'unauthorized', account: { kind: 'oauth', signedIn: false } };
    expect(await groupOf(ada, 'mail')).toMatchObject(signedOut);
    const [hers, his] = [await ada.stream(), await bob.stream()];

    await signIn(ada, 'mail', server, 'ann');
    expect(await ada.on()).toEqual(['mail__whoami', 'mail__write', 'mail__for_ann']);
    await expect.poll(() => hers.named('group').at(-1)).toMatchObject({ status: 'ready', account: { signedIn: true } });
    expect(await groupOf(bob, 'mail')).toMatchObject(signedOut);
    expect(await bob.on()).toEqual([]);
    expect(his.named('group').filter(({ status }) => status === 'ready')).toEqual([]);

    await signIn(bob, 'mail', server, 'rob');
    expect(await bob.on()).toEqual(['mail__whoami', 'mail__write', 'mail__for_rob']);
    expect([await whoIs(ada, 'mail'), await whoIs(bob, 'mail')]).toEqual(['ann', 'rob']);
    expect((await bob.call('mail__for_ann')).status).toBe(404);

    expect(server.provider.requests.filter((path) => path === '/reg')).toHaveLength(1);
    expect(JSON.stringify(server.requests)).not.toContain(ada.headers.authorization.slice(7));
    const shown = JSON.stringify([await ada.catalog(), (await ada.get('/api/servers')).body, hers.events]);
    for (const token of server.seen) expect(shown).not.toContain(token);
    expect(gateway.logs.filter(({ message }) => message !== 'Request')).toEqual([]);
  },
);

test('the provider is asked with PKCE, for the resource, and for the scope that the server named', async () => {
  const { server, ada } = await stage();
  const { next, ticket, url } = await beginSignIn(ada, 'mail');
  expect(Object.fromEntries(next.searchParams)).toMatchObject({
    code_challenge_method: 'S256',
    resource: server.url,
    scope: 'read offline_access',
  });
  expect(`${next} ${url}`).not.toContain(ticket);
});

test('a current MCP client that remembers a tool gets the link too', async () => {
  const { gateway, ada } = await stage();
  const token = ada.headers.authorization.slice('Bearer '.length);
  const client = await RawClient.connect(gateway.mcpUrl, { token, revision: '2026-07-28' });
  expect((await client.call('mail__whoami')).content[0].text).toContain(`${gateway.url}/?sign-in=mail`);
  client.close();
});

test('a token is refreshed before it runs out', async () => {
  const { server, ada } = await stage({ tokenSeconds: 600 });
  await signIn(ada, 'mail', server, 'ann');
  await ada.catalog();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 571_000 });
  onTestFinished(() => vi.useRealTimers());
  expect(await whoIs(ada, 'mail')).toBe('ann');
  expect([server.tokenRequests(), server.received('tools/call').length]).toEqual([2, 1]);
});

test('in local mode, a call that needs a sign-in answers with the link, and works after it', async () => {
  const server = await startOAuthServer({ open: true });
  const gateway = await gatewayWith({ mcpServers: { mail: { url: server.url } } });
  const me = rest(gateway.url);
  const link = `${gateway.url}/?sign-in=mail`;
  expect(await groupOf(me, 'mail')).toMatchObject({ status: 'ready' });
  const { result } = await (await me.mcp()).request('tools/call', { name: 'mail__whoami' });
  expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(link) }] });
  expect(await me.call('mail__whoami')).toMatchObject({
    status: 409,
    body: { code: 'sign_in_needed', signInUrl: link },
  });
  expect(await groupOf(me, 'mail')).toMatchObject({ status: 'unauthorized' });
  await signIn(me, 'mail', server, 'ann');
  expect(await whoIs(me, 'mail')).toBe('ann');
});

test("the link is the same for everyone, and leads to the operator's page if there is one", async () => {
  const server = await startOAuthServer();
  const gateway = await hostedWith({
    mcpServers: { mail: { url: server.url } },
    signInPage: 'https://app.example/tools',
  });
  for (const name of ['ada', 'bob']) {
    const { body } = await (await signedIn(gateway, name, { scopes: ['call'] })).call('mail__whoami');
    expect(body.signInUrl).toBe('https://app.example/tools?sign-in=mail');
  }
});

test("someone who is sent into another's sign-in attaches nothing to them", async () => {
  const { server, ada } = await stage();
  const { url, next, comeBack } = await beginSignIn(ada, 'mail');
  const opened = await comeBack(url, {});
  expect(opened).toMatchObject({ status: 403, text: expect.stringContaining('not begun in this browser') });
  const callback = await server.provider.signIn(next, 'rob');
  expect((await comeBack(callback, {})).status).toBe(403);
  // Nor can she finish it with the address that he was sent back to.
  expect((await comeBack(callback)).status).toBe(404);
  expect(server.tokenRequests()).toBe(0);
  expect((await groupOf(ada, 'mail')).account.signedIn).toBe(false);
});

test('a page that is not listed cannot hand over a ticket, whatever its request claimed', async () => {
  const { ada } = await stage();
  const claims = { origin: 'https://unlisted.example', 'sec-fetch-site': 'same-origin' };
  const { body } = await ada.send('POST', '/api/servers/mail/sign-in', undefined, claims);
  expect((await fetch(body.url)).status).toBe(403);
});

test('a sign-in that is refused, names another issuer, or was called off says so and connects nothing', async () => {
  const { server, ada } = await stage();
  const outcome = async (account, meddle = async (_callback) => {}) => {
    const { next, comeBack } = await beginSignIn(ada, 'mail');
    const callback = await server.provider.signIn(next, account);
    await meddle(callback);
    return (await comeBack(callback)).text;
  };
  expect(await outcome('refused')).toContain('Access was not given');
  expect(await outcome('ann', ({ searchParams }) => searchParams.set('iss', 'https://a.example'))).toContain(
    'another issuer',
  );
  expect(server.tokenRequests()).toBe(0);
  expect(await outcome('ann', () => ada.send('DELETE', '/api/servers/mail/credential'))).toContain('called off');
  expect((await groupOf(ada, 'mail')).account.signedIn).toBe(false);
});

test('calls that all meet a 401 share one refresh, and each runs once', async () => {
  const { server, ada } = await stage();
  await signIn(ada, 'mail', server, 'ann');
  await ada.catalog();
  for (const round of [1, 2]) {
    server.expireTokens();
    expect(await Promise.all([1, 2, 3].map(() => whoIs(ada, 'mail')))).toEqual(['ann', 'ann', 'ann']);
    expect([server.tokenRequests(), server.ran.length]).toEqual([1 + round, 3 * round]);
  }
  expect(server.received('initialize').filter(({ headers }) => headers.authorization)).toHaveLength(1);
});

describe('a refreshed token that the store could not take', () => {
  async function stageOutage() {
    const server = await startOAuthServer();
    const options = { mcpServers: { mail: { url: server.url } }, data: sandbox().data };
    const gateway = await hostedWith(options);
    const ada = await signedIn(gateway, 'ada');
    await signIn(ada, 'mail', server, 'ann');
    await ada.catalog();
    const writing = vi.spyOn(VaultRecord.prototype, 'write').mockRejectedValue(new Error('The disk is full.'));
    const entering = vi.spyOn(ServerAccounts.prototype, 'accountFor');
    onTestFinished(() => void [writing, entering].map((spy) => spy.mockRestore()));
    server.expireTokens();
    expect((await ada.call('mail__whoami')).status).not.toBe(200);
    expect(server.tokenRequests()).toBe(2);
    return {
      gateway,
      accounts: entering.mock.contexts[0],
      writing,
      recover: () => void writing.mockReset(),
      async expectKept() {
        await gateway.close();
        expect(await whoIs(await signedIn(await hostedWith(options), 'ada'), 'mail')).toBe('ann');
        expect(server.tokenRequests()).toBe(2);
      },
    };
  }

  test('is saved at shutdown', async () => {
    const { recover, expectKept } = await stageOutage();
    recover();
    await expectKept();
  });

  test('is saved once the store is back, although its user has left', async () => {
    const { accounts, writing, recover, expectKept } = await stageOutage();
    accounts.sweep(new Set(), 0);
    await expect.poll(() => writing.mock.calls.length).toBeGreaterThan(1);
    recover();
    await expect.poll(() => writing.mock.settledResults).toEqual([{ type: 'fulfilled', value: true }]);
    await expectKept();
  });

  test('does not hold up shutdown if the store stays down, and its loss is logged', async () => {
    const { gateway } = await stageOutage();
    await gateway.close();
    expect(gateway.logs).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('could not be saved'), user: 'ada', server: 'mail' }),
    );
  });
});

test('a provider that is down fails the call, and signs nobody out', async () => {
  const { server, ada } = await stage();
  await signIn(ada, 'mail', server, 'ann');
  await ada.catalog();
  server.expireTokens();
  server.provider.setDown(true);
  expect((await ada.call('mail__whoami')).body.detail).toContain('Renewing your sign-in failed');
  server.provider.setDown(false);
  expect(await whoIs(ada, 'mail')).toBe('ann');
});

test('when the provider ends a sign-in, the tools stay listed and a call answers with the link', async () => {
  const { server, ada } = await stage();
  await signIn(ada, 'mail', server, 'ann');
  await ada.catalog();
  server.expireTokens();
  await server.provider.revokeGrants();
  expect([await whoIs(ada, 'mail'), await whoIs(ada, 'mail')]).toEqual(['sign_in_needed', 'sign_in_needed']);
  expect(server.tokenRequests()).toBe(2);
  expect(await groupOf(ada, 'mail')).toMatchObject({ status: 'unauthorized', error: 'Your sign-in has run out.' });
  expect(await ada.on()).toContain('mail__for_ann');
  await signIn(ada, 'mail', server, 'ann');
  expect(await whoIs(ada, 'mail')).toBe('ann');
});

test('a tool that needs more access leads to a sign-in that asks for it too', async () => {
  const { server, ada } = await stage();
  await signIn(ada, 'mail', server, 'ann');
  expect((await ada.call('mail__write')).body).toMatchObject({
    code: 'sign_in_needed',
    detail: expect.stringContaining('more access'),
  });
  expect(await whoIs(ada, 'mail')).toBe('ann');
  await signIn(ada, 'mail', server, 'ann');
  expect((await ada.call('mail__write')).status).toBe(200);
  expect(await groupOf(ada, 'mail')).toMatchObject({ status: 'ready' });
});

test('signing out takes the tools away and tells the provider', async () => {
  const { server, ada } = await stage();
  await signIn(ada, 'mail', server, 'ann');
  await ada.catalog();
  expect((await ada.send('DELETE', '/api/servers/mail/credential')).status).toBe(204);
  expect(await ada.on()).toEqual([]);
  expect(await whoIs(ada, 'mail')).toBe('sign_in_needed');
  await expect.poll(() => server.provider.requests).toContain('/token/revocation');
});

test('a configured client is used in place of a registration', async () => {
  const { server, gateway, ada } = await stage({}, { oauth: { clientId: 'ours', scopes: ['read', 'write'] } });
  server.provider.addClient('ours', `${gateway.url}/oauth/callback`);
  await signIn(ada, 'mail', server, 'ann');
  expect((await ada.call('mail__write')).status).toBe(200);
  expect(server.provider.requests).not.toContain('/reg');
});
