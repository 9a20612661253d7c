// The times of tokens, of an OpenID provider's keys, and of a sign-in to a server.
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { describe } from 'vitest';
import { JwtVerifier } from '../../gateway/auth/jwt.js';
import { OpenIdProvider } from '../../gateway/auth/openid-provider.js';
import { signToken } from '../../gateway/index.js';
import { saveFlow, takeFlow } from '../../gateway/sources/servers/accounts/oauth/flows.js';
import { SECRET } from '../support/gateway.js';
import { thrownBy, x } from './both-sides.js';
import { ADDRESS, newGate, newRuntime, standInForFetch } from './in-process.js';
import { goToMillisecond, HOUR, MINUTE, pass, SECOND, tryInTime, until } from './stopped-clock.js';

async function newKey(kid) {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  const sign = (claims = {}) =>
    new SignJWT({ iss: ADDRESS, sub: 'ada', ...claims })
      .setProtectedHeader({ alg: 'ES256', kid })
      .setExpirationTime('1h')
      .sign(privateKey);
  return { jwk: { ...(await exportJWK(publicKey)), kid }, sign };
}
const [first, second] = await Promise.all(['first', 'second'].map(newKey));

/** A provider that has the first key, and what checks tokens against it. */
function newProvider(beforeAnswer = () => {}) {
  const state = { keys: [first], isDown: false };
  standInForFetch(async ({ url }) => {
    await beforeAnswer();
    if (state.isDown) return new Response(null, { status: 503 });
    const keys = state.keys.map(({ jwk }) => jwk);
    return Response.json(url.endsWith('/keys') ? { keys } : { issuer: ADDRESS, jwks_uri: `${ADDRESS}/keys` });
  });
  const verifier = new JwtVerifier({ issuer: ADDRESS, defaultScopes: ['read'] }, new OpenIdProvider(ADDRESS, () => {}));
  return { state, refusalOf: (token) => thrownBy(async () => verifier.verify(await token)) };
}

describe("an OpenID provider's", () =>
  tryInTime([
    ['seconds of nbf ahead', 60, (n) => newProvider().refusalOf(first.sign({ nbf: Date.now() / SECOND + n })), 'nbf'],
    [
      'time to answer',
      5 * SECOND,
      async (n) => {
        const gate = newGate();
        const refusal = newProvider(gate.wait).refusalOf(first.sign());
        await until(() => gate.arrivals);
        await goToMillisecond(n);
        gate.open();
        return refusal;
      },
      'cannot reach',
    ],
    [
      'key, once it is withdrawn',
      10 * MINUTE,
      async (n) => {
        const { state, refusalOf } = newProvider();
        const token = await first.sign();
        await refusalOf(token);
        state.keys = [second];
        await pass(n);
        return refusalOf(token);
      },
      "provider's keys",
    ],
    [
      'rest from tokens with an unknown key',
      2 * SECOND,
      async (n) => {
        const { state, refusalOf } = newProvider();
        await refusalOf(first.sign());
        await pass(MINUTE);
        // After a failed reading, a token that comes too soon is refused, where otherwise it would wait.
        state.isDown = true;
        await refusalOf(second.sign());
        Object.assign(state, { isDown: false, keys: [second] });
        await goToMillisecond(n);
        return (await refusalOf(second.sign())) ? undefined : 'read again';
      },
      'read again',
    ],
  ]));

describe('signToken', () => {
  const newVerifier = () => new JwtVerifier({ secret: SECRET, defaultScopes: ['read'] });
  tryInTime([
    ['how far its secret is short of 64', 32, (n) => thrownBy(() => signToken({ secret: x(64 - n), user: 'ada' }))],
    [
      "its token's life",
      HOUR,
      async (n) => {
        const token = await signToken({ secret: SECRET, user: 'ada' });
        await goToMillisecond(n);
        return thrownBy(() => newVerifier().verify(token));
      },
      'expired',
    ],
    [
      'tokens that are remembered',
      50_000,
      async (n) => {
        const verifier = newVerifier();
        const [oldest, newest] = await Promise.all(['ada', 'bob'].map((user) => signToken({ secret: SECRET, user })));
        const principal = await verifier.verify(oldest);
        // Checking as many signatures would take seconds.
        for (let at = 2; at < n; at++) verifier.verified.set(`token ${at}`, principal);
        await verifier.verify(newest);
        return (await verifier.verify(oldest)) === principal ? undefined : 'checked again';
      },
      'checked again',
    ],
  ]);
});

describe('a sign-in to a server', () =>
  tryInTime([
    [
      'its life',
      10 * MINUTE,
      async (n) => {
        const runtime = await newRuntime();
        await saveFlow(runtime, 'state', { user: 'ada', place: { owner: 'config', name: 'mail', address: 'a' } });
        await goToMillisecond(n);
        return (await takeFlow(runtime, 'state')) ? undefined : 'over';
      },
      'over',
    ],
  ]));
