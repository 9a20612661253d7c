// ../sqlite/schema.ts mirrors this. After a change, run `npm run migrations`.
import { boolean, index, pgSchema, primaryKey } from 'drizzle-orm/pg-core';
import type { JsonObject } from '../../../core/json.js';
import type { SharedProfile } from '../../../core/profile-wire.js';
import type { Scope } from '../../../core/scopes.js';
import type { Mode } from '../../../core/wire.js';
import type { SessionState } from '../store.js';
import { integer, json, text } from './columns.js';

/** A schema of its own lets Toolbay share a database with an app. migrate.ts creates it. */
const own = pgSchema('toolbay');

export const users = own.table(
  'users',
  {
    id: text().primaryKey(),
    org: text(),
    disabled: boolean().notNull(),
    seenAt: integer('seen_at'),
  },
  (table) => [index('users_by_org').on(table.org, table.id)],
);

/** Outlives an erased user, whose revision must still only grow. So it does not hold their id. */
export const revisions = own.table('revisions', {
  userDigest: text('user_digest').primaryKey(),
  revision: integer().notNull(),
  /** The unnamed set's. */
  mode: text().$type<Mode>().notNull(),
  /** The active profile's name, or empty. */
  active: text('active_profile').notNull().default(''),
});

export const choices = own.table(
  'choices',
  {
    user: text('user_id').notNull(),
    /** Empty for the user's own, unnamed set of switches. */
    profile: text().notNull().default(''),
    group: text('group_id').notNull(),
    tool: text().notNull(),
    enabled: boolean().notNull(),
  },
  (table) => [primaryKey({ columns: [table.user, table.profile, table.group, table.tool] })],
);

export const profiles = own.table(
  'profiles',
  {
    user: text('user_id').notNull(),
    name: text().notNull(),
    mode: text().$type<Mode>().notNull(),
    unlisted: boolean().notNull(),
    /** How many rows of choices it has, so that a user's total needs no count of them all. */
    size: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.user, table.name] })],
);

export const sharedProfiles = own.table('shared_profiles', {
  org: text().primaryKey(),
  profiles: json().$type<Record<string, SharedProfile>>().notNull(),
});

export const servers = own.table(
  'servers',
  {
    owner: text().notNull(),
    id: text().notNull(),
    sealed: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.owner, table.id] })],
);

export const listings = own.table('listings', {
  key: text().primaryKey(),
  address: text('address_digest').notNull(),
  listing: text().notNull(),
});

/** Which list a source had when it was first seen. */
export const baselines = own.table(
  'baselines',
  {
    /** Empty for a list that all users share. */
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

/** Each list once, however many baselines name it. */
export const baselineTools = own.table(
  'baseline_tools',
  {
    digest: text().notNull(),
    tool: text().notNull(),
    fingerprint: text().notNull(),
    definition: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.digest, table.tool] })],
);

export const acceptances = own.table(
  'acceptances',
  {
    /** Empty for what an admin accepted for everyone. */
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

export const tokens = own.table(
  'tokens',
  {
    id: text().primaryKey(),
    hash: text().notNull().unique(),
    user: text('user_id').notNull(),
    org: text(),
    roles: json().$type<string[]>().notNull(),
    scopes: json().$type<Scope[]>().notNull(),
    name: text(),
    profile: text(),
    createdAt: integer('created_at').notNull(),
    expiresAt: integer('expires_at'),
  },
  (table) => [index('tokens_by_user').on(table.user)],
);

export const reminders = own.table(
  'reminders',
  {
    id: text().primaryKey(),
    user: text('user_id').notNull(),
    message: text().notNull(),
    dueAt: integer('due_at').notNull(),
  },
  (table) => [index('reminders_by_user').on(table.user, table.dueAt)],
);

/** The model tokens that a user has spent, or set aside, in the period that ends then. */
export const spending = own.table(
  'spending',
  {
    user: text('user_id').notNull(),
    endsAt: integer('ends_at').notNull(),
    tokens: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.user, table.endsAt] })],
);

export const sessions = own.table(
  'sessions',
  {
    id: text().primaryKey(),
    user: text('user_id').notNull(),
    state: json().$type<SessionState>().notNull(),
    usedAt: integer('used_at').notNull(),
  },
  (table) => [index('sessions_by_user').on(table.user, table.usedAt), index('sessions_by_use').on(table.usedAt)],
);

/** The record. ../call-lines.ts describes its rows. */
export const calls = own.table(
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

export const policies = own.table('policies', {
  org: text().primaryKey(),
  policy: json().$type<JsonObject>().notNull(),
});

export const vault = own.table(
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

export const locks = own.table('locks', {
  name: text().primaryKey(),
  holder: text().notNull(),
  expiresAt: integer('expires_at').notNull(),
});

// The rest has no twin in SQLite, where there is one replica.

export const replicas = own.table('replicas', {
  id: text().primaryKey(),
  /** The ids of its encryption keys, in the order of its config. */
  keys: json().$type<string[]>().notNull(),
  expiresAt: integer('expires_at').notNull(),
});

/** Messages that are too long for NOTIFY. */
export const parcels = own.table('parcels', {
  id: text().primaryKey(),
  sealed: text().notNull(),
  expiresAt: integer('expires_at').notNull(),
});
