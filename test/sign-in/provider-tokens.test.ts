import fc from 'fast-check';
import { SignJWT, UnsecuredJWT } from 'jose';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { claimAt, principalOf } from '../../gateway/auth/claims.js';
import { createGateway, signToken } from '../../gateway/index.js';
import { bearer, rest } from '../api/rest.js';
import { sandbox } from '../cli/sandbox.js';
import { SECRET } from '../support/gateway.js';
import { gatewayBehind, providerWith } from './setup.js';

const now = () => Math.floor(Date.now() / 1000);
const read = async (url, token) => bearer(url, await token).get('/api/tools');
const statusOf = async (url, token) => (await read(url, token)).status;
const readings = (provider) => provider.requests.filter((path) => path.includes('openid-configuration')).length;

/** The clock then stands still, so that a slow machine cannot outlast a pause. */
function skip(ms) {
  const later = Date.now() + ms;
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'] });
  vi.setSystemTime(later);
  onTestFinished(() => void vi.useRealTimers());
}

test("only the provider's own, current token for this gateway signs a user in", async () => {
  const [provider, other] = [await providerWith(), await providerWith()];
  const { url, audience, tokenFor } = await gatewayBehind(provider);
  const good = { sub: 'ada', iss: provider.issuer, aud: audience, exp: now() + 600 };
  expect(await statusOf(url, tokenFor('ada', { aud: ['account', audience], nbf: now() + 20 }))).toBe(200);
  for (const [token, cause] of [
    [tokenFor('ada', { aud: 'another-service' }), '"aud"'],
    [tokenFor('ada', { aud: undefined }), '"aud"'],
    [tokenFor('ada', { iss: other.issuer }), '"iss"'],
    [tokenFor('ada', { exp: now() - 1 }), 'expired'],
    [tokenFor('ada', { exp: undefined }), '"exp"'],
    [tokenFor('ada', { nbf: now() + 600 }), '"nbf"'],
    [tokenFor(undefined), '"sub"'],
    [other.sign(good), "provider's keys"],
    [new UnsecuredJWT(good).encode(), 'public-key algorithms'],
    [new SignJWT(good).setProtectedHeader({ alg: 'HS256' }).sign(new TextEncoder().encode('undefined')), 'public-key'],
    ['an-opaque-token', 'neither a JWT'],
  ]) {
    expect(await read(url, token)).toMatchObject({ status: 401, body: { detail: expect.stringContaining(cause) } });
  }
  expect(other.requests).toEqual([]);
});

test('a new key works at once, and a withdrawn one stops working even for a token already seen', async () => {
  const provider = await providerWith();
  const { url, tokenFor } = await gatewayBehind(provider);
  const old = await tokenFor('ada');
  expect(await statusOf(url, old)).toBe(200);
  await provider.rotateKey({ alg: 'RS256' });
  expect([await statusOf(url, tokenFor('ada')), await statusOf(url, old)]).toEqual([200, 200]);
  expect(readings(provider)).toBe(2);
  await provider.rotateKey({ keepOld: false });
  skip(11 * 60_000);
  expect([await statusOf(url, old), await statusOf(url, tokenFor('ada'))]).toEqual([401, 200]);
});

test("a remembered token is refused as soon as another token's check shows that its key is gone", async () => {
  const provider = await providerWith();
  const { url, tokenFor } = await gatewayBehind(provider);
  const old = await tokenFor('ada');
  expect(await statusOf(url, old)).toBe(200);
  await provider.rotateKey({ keepOld: false });
  skip(3000);
  expect(await statusOf(url, tokenFor('grace'))).toBe(200);
  skip(3000);
  expect(await statusOf(url, old)).toBe(401);
});

test('tokens with unknown keys share their questions to the provider', async () => {
  const provider = await providerWith();
  const { url, audience, tokenFor } = await gatewayBehind(provider);
  await read(url, tokenFor('ada'));
  const tokens = Array.from({ length: 30 }, (_, kid) =>
    provider.sign({ sub: 'ada', aud: audience }, { kid: `${kid}` }),
  );
  const start = Date.now();
  expect(new Set(await Promise.all(tokens.map((token) => statusOf(url, token))))).toEqual(new Set([401]));
  expect(readings(provider)).toBeLessThanOrEqual(2 + (Date.now() - start) / 1900);
});

test('a provider that is down gives a 503 until it is back, and later outages go unnoticed', async () => {
  const provider = await providerWith();
  provider.setDown(true);
  const { url, tokenFor, logs } = await gatewayBehind(provider);
  expect([(await rest(url).get('/api/health')).status, readings(provider)]).toEqual([200, 0]);
  skip(0);
  for (const user of ['ada', 'grace', 'alan']) {
    const { status, headers } = await read(url, tokenFor(user));
    expect([status, headers.get('retry-after')]).toEqual([503, '2']);
  }
  expect(await statusOf(url, tokenFor('ada', { exp: 1 }))).toBe(401);
  expect(readings(provider)).toBe(1);
  expect(logs.filter(({ issuer }) => issuer)).toMatchObject([{ error: expect.stringContaining('answered 503') }]);

  provider.setDown(false);
  skip(3000);
  expect(await statusOf(url, tokenFor('ada'))).toBe(200);
  provider.setDown(true);
  skip(11 * 60_000);
  expect(await statusOf(url, tokenFor('grace'))).toBe(200);
});

test('the log says so when the provider goes by another name', async () => {
  const provider = await providerWith();
  const issuer = `${provider.issuer}/`;
  const { url, tokenFor, logs } = await gatewayBehind(provider, { auth: { issuer } });
  expect(await statusOf(url, tokenFor('ada', { iss: issuer }))).toBe(503);
  expect(logs.find((entry) => entry.issuer).error).toContain(`calls itself "${provider.issuer}"`);
});

test("the provider's claims and the secret's tokens work side by side", async () => {
  const provider = await providerWith();
  const auth = { secret: SECRET, userClaim: 'email', rolesClaim: 'realm.roles', orgClaim: 'https://id.example/org' };
  const { url, audience, tokenFor } = await gatewayBehind(provider, { auth });
  const copyOf = async (token) =>
    (await bearer(url, await token).send('POST', '/api/tokens', { scopes: ['manage'] })).body;
  const claims = { email: 'a@a.example', realm: { roles: ['ops'] }, [auth.orgClaim]: 'acme', scp: ['toolbay:manage'] };
  expect(await copyOf(tokenFor('1', claims))).toMatchObject({ user: 'a@a.example', org: 'acme', roles: ['ops'] });
  const caller = { user: 'grace', org: 'navy', roles: ['admin'], scopes: ['manage'] };
  expect(await copyOf(signToken({ secret: SECRET, issuer: provider.issuer, audience, ...caller }))).toMatchObject(
    caller,
  );
});

describe('claims', () => {
  test.each([
    [{ scp: 'openid toolbay:call toolbay:unknown' }, {}, { scopes: ['call'] }],
    [{ scope: 'toolbay:read', scp: ['toolbay:read', 'toolbay:call'] }, {}, { scopes: ['read', 'call'] }],
    [{ scope: 'openid' }, { defaultScopes: ['call'] }, { scopes: ['call'] }],
    [{ roles: 'site admin' }, {}, { roles: ['site admin'] }],
    [{ roles: { ops: { 1: 'acme' }, admin: false } }, {}, { roles: ['ops'] }],
    [{ team: ['acme'], roles: ['admin'] }, { orgClaim: 'team' }, { org: 'acme', roles: ['admin'] }],
    [{ roles: ['admin', 'ops'] }, { orgClaim: 'team' }, { org: undefined, roles: ['ops'] }],
    [{}, { rolesClaim: 'constructor.name' }, { roles: [] }],
  ])('%j with %j give %j', (claims, auth, expected) => {
    expect(principalOf({ sub: 'ada', ...claims }, auth)).toMatchObject(expected);
  });

  test('that name several orgs are refused', () => {
    expect(() => principalOf({ sub: 'ada', org: ['a', 'b'] }, {})).toThrow('"org" claim must be one');
  });

  test('are found at any depth, whatever dots their names hold', () => {
    const names = fc.array(fc.stringMatching(/^[a-c:/][a-c.:/]{0,6}$/), { minLength: 1, maxLength: 4 });
    const isFound = (path) =>
      claimAt(
        path.reduceRight((inner, name) => ({ [name]: inner }), 'x'),
        path.join('.'),
      ) === 'x';
    fc.assert(fc.property(names, isFound), { seed: 1 });
  });
});

test.each([
  [{ issuer: 'https://id.example' }, 'auth has no "audience"'],
  [{ issuer: 'http://id.example', audience: 'a' }, 'auth.issuer must be an https:// address'],
  [{ secret: SECRET, clientId: 'console' }, 'auth has no "issuer"'],
  [{ issuer: 'https://id.example', audience: 'a', requestScopes: ['a"b'] }, 'must be one scope'],
  [{ issuer: 'https://id.example', audience: 'a', consoleParams: { state: 'x' } }, 'is set by the console itself'],
])('the config %j is refused', async (auth, cause) => {
  await expect(createGateway({ auth })).rejects.toThrow(cause);
});

test('a config file with a provider is not local mode', async () => {
  const provider = await providerWith();
  const box = sandbox();
  box.write('toolbay.json', { auth: { issuer: provider.issuer, audience: 'toolbay' } });
  const { url } = await box.serve();
  expect((await rest(url).get('/api/tools')).status).toBe(401);
  expect(await statusOf(url, provider.sign({ sub: 'ada', aud: 'toolbay' }))).toBe(200);
});
