import { createHash } from 'node:crypto';
import { idPrefixOf } from '../../features/record/call-id.js';
import type { CallRow } from '../../features/record/schema.js';
import type { StoredSet } from '../profile-store.js';
import type { TokenRecord } from '../store.js';
import type { Store } from './with-features.js';

export const SAMPLE_SECRET = 'upstream-secret-7f3a9c';

export function tokenOf(user: string): TokenRecord {
  const [id, hash] = [`id of ${user}`, `hash of ${user}`];
  return {
    id,
    hash,
    user,
    org: null,
    roles: ['staff'],
    scopes: ['call'],
    name: null,
    profile: 'Büro',
    createdAt: 1_800_000_000_000,
    expiresAt: null,
  };
}

export function callRowOf(user: string, endedAt = 4_000_000_000_000, fields: Partial<CallRow> = {}): CallRow {
  return {
    id: `${idPrefixOf(endedAt)}${createHash('sha256').update(user).digest('hex').slice(0, 16)}00`,
    endedAt,
    user,
    org: 'acme',
    client: 'Édi"tor',
    token: null,
    tool: 'docs__search',
    group: 'mcp:docs',
    outcome: 'ok',
    cause: null,
    durationMs: 20,
    sealedArguments: null,
    ...fields,
  };
}

/** Gives a user something in every table. */
export async function fillUser(store: Store, user: string): Promise<void> {
  const owner = `user:${user}`;
  const config = { type: 'http' as const, url: 'https://docs.example/', headers: { authorization: SAMPLE_SECRET } };
  const state = { version: '2025-11-25', capabilities: {}, subscriptions: [] };
  await store.users.put(user, { org: 'acme', disabled: true, seenAt: 1_800_000_000_000 });
  await store.choices.write(
    user,
    { mode: 'agent', set: [{ group: 'mcp:docs', tool: 'a\0b', enabled: false }] },
    { maxRows: 9 },
  );
  const profile = {
    name: 'Büro',
    mode: 'agent' as const,
    unlisted: true,
    choices: [{ group: 'mcp:docs', tool: '*', enabled: false }],
  };
  await store.profiles.add(user, profile, { maxProfiles: 9, maxRows: 9, activate: true });
  await store.servers.add({ owner, id: 'docs', config });
  await store.listings.write(JSON.stringify([owner, 'docs']), 'address', '{}');
  const known = { tool: 'search', fingerprint: `of ${user}`, definition: '{}' };
  await store.knownTools.addBaseline({ user, source: '["docs"]' }, [known], 9);
  await store.knownTools.accept(user, [{ ...known, source: '["docs"]' }], 999);
  await store.tokens.add(tokenOf(user));
  await store.spending.reserve(user, { endsAt: 4_000_000_000_000, tokens: 7 }, 9);
  await store.reminders.add(user, { id: `of ${user}`, message: 'Repot', dueAt: '2040-01-01T00:00:00.000Z' });
  await store.sessions.add({ id: `of ${user}`, user, state, usedAt: 1_800_000_000_000 });
  await store.calls.add([callRowOf(user)]);
  await store.vault.write(owner, 'docs', { token: SAMPLE_SECRET });
}

export async function readChoices(store: Store, user: string) {
  const { revision, sets } = await store.profiles.read(user, ['']);
  return { revision, ...(sets.get('') as StoredSet) };
}

export async function readUser(store: Store, user: string) {
  const owner = `user:${user}`;
  return {
    record: await store.users.find(user),
    choices: await readChoices(store, user),
    profiles: await store.profiles.read(user, ['Büro']).then(({ active, sets }) => [active, ...sets]),
    servers: await store.servers.list(owner),
    listing: await store.listings.read(JSON.stringify([owner, 'docs']), 'address'),
    firstSeen: await store.knownTools.findInBaseline({ user, source: '["docs"]' }, 'search'),
    accepted: await store.knownTools.findAccepted({ user, source: '["docs"]' }, 'search'),
    tokens: await store.tokens.list(user),
    spending: await store.spending.list(user),
    token: await store.tokens.find(tokenOf(user).hash),
    reminders: await store.reminders.list(user),
    session: await store.sessions.find(`of ${user}`),
    call: (await store.calls.read({ user }, 1).next()).value?.[0],
    secret: await store.vault.read(owner, 'docs'),
  };
}
