import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { holds } from '../../core/test-support/holds.js';
import { LocalKey } from '../store/encryption/local-key.js';
import { createSignInLink, exchangeTicket, readBrowserSession } from './browser-sessions.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

function newKey() {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-key-'));
  onTestFinished(() => rmSync(data, { recursive: true }));
  return LocalKey.open(data);
}
const newTicket = (key, page = 'console') => createSignInLink(key, page, '').split('=')[1];

function later(ms: number) {
  vi.restoreAllMocks();
  const then = Date.now() + ms;
  const clock = vi.spyOn(Date, 'now').mockReturnValue(then);
  onTestFinished(() => clock.mockRestore());
}

test('a ticket outlasts a restart but not ten minutes, and unused ones do not pile up', () => {
  const key = newKey();
  const [early, late] = [newTicket(key), newTicket(key)];
  later(9 * MINUTE);
  expect(exchangeTicket(LocalKey.open(key.data), early).page).toBe('console');
  expect(exchangeTicket(LocalKey.open(key.data), early)).toBeUndefined();
  later(11 * MINUTE);
  expect(exchangeTicket(key, late)).toBeUndefined();
  newTicket(key);
  expect(readdirSync(join(key.data, 'tickets'))).toHaveLength(1);
});

test('a session lasts thirty days, and only with its own key', () => {
  const key = newKey();
  const { token } = exchangeTicket(key, newTicket(key));
  expect(readBrowserSession(newKey(), token)).toBeUndefined();
  later(29 * DAY);
  expect(readBrowserSession(key, token).page).toBe('console');
  later(31 * DAY);
  expect(readBrowserSession(key, token)).toBeUndefined();
});

test("no edit makes a view's session into another, and no text is a ticket", () => {
  const key = newKey();
  const { token } = exchangeTicket(key, newTicket(key, 'view'));
  newTicket(key);
  expect(readBrowserSession(key, token.replace('view', 'console'))).toBeUndefined();
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('0', '.', '../local.key', ' '));
  const edits = fc.property(fc.nat(token.length), fc.nat(3), text, (at, dropped, added) => {
    const edited = token.slice(0, at) + added + token.slice(at + dropped);
    expect(readBrowserSession(key, edited) !== undefined).toBe(edited === token);
    expect(exchangeTicket(key, added)).toBeUndefined();
  });
  holds(edits);
});
