import { expect, onTestFinished, test, vi } from 'vitest';
import { JwtVerifier } from './jwt.js';
import { signToken } from './sign-token.js';

const secret = 'a-secret-that-is-long-enough-for-a-token';

test('expired tokens leave memory, also behind one that lasts', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const verifier = new JwtVerifier({ secret, defaultScopes: ['read'] });
  const signIn = async (user, expiresIn) => verifier.verify(await signToken({ secret, user, expiresIn }));
  await signIn('ada', 3600);
  await signIn('bob', 60);
  vi.setSystemTime(Date.now() + 61_000);
  await signIn('eve', 60);
  expect([...verifier.verified.values()].map(({ user }) => user)).toEqual(['ada', 'eve']);
});
