import { validateHeaderValue } from 'node:http';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '../../core/test-support/holds.js';
import { challengeParam } from '../../gateway/sources/servers/accounts/challenge.js';
import { fillUserHeaders } from '../../gateway/sources/servers/accounts/user-headers.js';

test("any user's id makes a legal header, from which it can be read back", () => {
  holds(
    fc.property(fc.string({ unit: 'binary' }), (user) => {
      const { who } = fillUserHeaders({ Who: '${user.id}' }, { user });
      validateHeaderValue('who', who);
      expect(who).not.toMatch(/[\s,;="\\]/);
      expect(decodeURIComponent(who)).toBe(user);
    }),
  );
});

test('a challenge is read whatever comes before it', () => {
  const challenge = 'Basic realm="scope=all", Bearer x_scope=no, Scope="read write", error=insufficient_scope';
  expect(['scope', 'error', 'absent'].map((name) => challengeParam(challenge, name))).toEqual([
    'read write',
    'insufficient_scope',
    undefined,
  ]);
});
