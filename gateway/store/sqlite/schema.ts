// Mirrors ../postgres/schema.ts, which explains the columns. After a change, run `npm run migrations`.
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { JsonObject } from '../../../core/json.js';
import type { SharedProfile } from '../../../core/profile-wire.js';
import type { Scope } from '../../../core/scopes.js';
import type { Mode } from '../../../core/wire.js';
import type { SessionState } from '../store.js';

export const users = sqliteTable(
  'users',
  {
    id: text().primaryKey(),
    org: text(),
    disabled: integer({ mode: 'boolean' }).notNull(),
    seenAt: integer('seen_at'),
  },
  (table) => [index('users_by_org').on(table.org, table.id)],
);

export const revisions = sqliteTable('revisions', {
  userDigest: text('user_digest').primaryKey(),
  revision: integer().notNull(),
  mode: text().$type<Mode>().notNull(),
  active: text('active_profile').notNull().default(''),
});

export const choices = sqliteTable(
  'choices',
  {
    user: text('user_id').notNull(),
    profile: text().notNull().default(''),
    group: text('group_id').notNull(),
    tool: text().notNull(),
    enabled: integer({ mode: 'boolean' }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.user, table.profile, table.group, table.tool] })],
);

export const profiles = sqliteTable(
  'profiles',
  {
    user: text('user_id').notNull(),
    name: text().notNull(),
    mode: text().$type<Mode>().notNull(),
    unlisted: integer({ mode: 'boolean' }).notNull(),
    size: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.user, table.name] })],
);

export const sharedProfiles = sqliteTable('shared_profiles', {
  org: text().primaryKey(),
  profiles: text({ mode: 'json' }).$type<Record<string, SharedProfile>>().notNull(),
});

export const servers = sqliteTable(
  'servers',
  {
    owner: text().notNull(),
    id: text().notNull(),
    sealed: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.owner, table.id] })],
);

export const listings = sqliteTable('listings', {
  key: text().primaryKey(),
  address: text('address_digest').notNull(),
  listing: text().notNull(),
});

export const baselines = sqliteTable(
  'baselines',
  {
    user: text('user_id').notNull(),
    source: text().notNull(),
    digest: text().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.user, table.source] }),
    index('baselines_by_digest').on(table.digest),
    index('baselines_by_source').on(table.source),
  ],
);

export const baselineTools = sqliteTable(
  'baseline_tools',
  {
    digest: text().notNull(),
    tool: text().notNull(),
    fingerprint: text().notNull(),
    definition: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.digest, table.tool] })],
);

export const acceptances = sqliteTable(
  'acceptances',
  {
    user: text('user_id').notNull(),
    source: text().notNull(),
    tool: text().notNull(),
    fingerprint: text().notNull(),
    definition: text().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.user, table.source, table.tool] }),
    index('acceptances_by_source').on(table.source),
  ],
);

export const tokens = sqliteTable(
  'tokens',
  {
    id: text().primaryKey(),
    hash: text().notNull().unique(),
    user: text('user_id').notNull(),
    org: text(),
    roles: text({ mode: 'json' }).$type<string[]>().notNull(),
    scopes: text({ mode: 'json' }).$type<Scope[]>().notNull(),
    name: text(),
    profile: text(),
    createdAt: integer('created_at').notNull(),
    expiresAt: integer('expires_at'),
  },
  (table) => [index('tokens_by_user').on(table.user)],
);

export const reminders = sqliteTable(
  'reminders',
  {
    id: text().primaryKey(),
    user: text('user_id').notNull(),
    message: text().notNull(),
    dueAt: integer('due_at').notNull(),
  },
  (table) => [index('reminders_by_user').on(table.user, table.dueAt)],
);

export const spending = sqliteTable(
  'spending',
  {
    user: text('user_id').notNull(),
    endsAt: integer('ends_at').notNull(),
    tokens: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.user, table.endsAt] })],
);

export const sessions = sqliteTable(
  'sessions',
  {
    id: text().primaryKey(),
    user: text('user_id').notNull(),
    state: text({ mode: 'json' }).$type<SessionState>().notNull(),
    usedAt: integer('used_at').notNull(),
  },
  (table) => [index('sessions_by_user').on(table.user, table.usedAt), index('sessions_by_use').on(table.usedAt)],
);

export const calls = sqliteTable(
  'calls',
  {
    id: text().primaryKey(),
    shard: integer().notNull(),
    count: integer().notNull(),
    size: integer().notNull(),
    lines: text().notNull(),
  },
  (table) => [index('calls_by_shard').on(table.shard, table.id)],
);

export const policies = sqliteTable('policies', {
  org: text().primaryKey(),
  policy: text({ mode: 'json' }).$type<JsonObject>().notNull(),
});

export const vault = sqliteTable(
  'vault',
  {
    owner: text().notNull(),
    id: text().notNull(),
    sealed: text().notNull(),
    version: integer().notNull(),
    expiresAt: integer('expires_at'),
  },
  (table) => [primaryKey({ columns: [table.owner, table.id] }), index('vault_by_expiry').on(table.expiresAt)],
);

export const locks = sqliteTable('locks', {
  name: text().primaryKey(),
  holder: text().notNull(),
  expiresAt: integer('expires_at').notNull(),
});
