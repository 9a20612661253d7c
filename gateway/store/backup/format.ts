// A backup is gzipped JSON lines: a header, a line `[table, row]` for each row, and an end mark. It is the same for
// both databases, and its secrets stay sealed.
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { Tables } from '../database.js';

/** Raise this with a migration that changes a table below, and teach restore.ts the older rows. */
export const FORMAT = 1;

export interface Header {
  toolbayBackup: number;
  createdAt: string;
}

export interface EndMark {
  rows: number;
}

/** Each table's primary key. Locks are left out: they belong to running processes. */
const KEYS = {
  users: ['id'],
  revisions: ['userDigest'],
  choices: ['user', 'profile', 'group', 'tool'],
  profiles: ['user', 'name'],
  sharedProfiles: ['org'],
  servers: ['owner', 'id'],
  listings: ['key'],
  baselines: ['user', 'source'],
  baselineTools: ['digest', 'tool'],
  acceptances: ['user', 'source', 'tool'],
  tokens: ['id'],
  reminders: ['id'],
  spending: ['user', 'endsAt'],
  sessions: ['id'],
  calls: ['id'],
  policies: ['org'],
  vault: ['owner', 'id'],
} satisfies { [Name in Exclude<keyof Tables, 'locks'>]: (keyof Tables[Name]['$inferSelect'])[] };

export type TableName = keyof typeof KEYS;
export type Row = Record<string, unknown>;

export const TABLE_NAMES = Object.keys(KEYS) as TableName[];

export function keyOf(tables: Tables, name: TableName): { field: string; column: PgColumn }[] {
  return KEYS[name].map((field) => ({ field, column: tables[name][field as never] }));
}
