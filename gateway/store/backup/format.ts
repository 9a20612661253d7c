// A backup is gzipped JSON lines: a header, a line `[table, row]` for each row, and an end mark. It is the same for
// both databases, and its secrets stay sealed. Tables and columns have their SQL names, which only a migration changes.
import { getTableColumns, getTableName } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { Tables } from '../database.js';

/** Raise this with a migration that changes a table below, and teach `fromLine` the older rows. */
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

export type Line = [table: string, columns: Row];

export function toLine(tables: Tables, name: TableName, row: Row): Line {
  const columns = Object.entries(getTableColumns(tables[name])).map(([field, column]) => [column.name, row[field]]);
  return [getTableName(tables[name]), Object.fromEntries(columns)];
}

/** Undefined unless the line names a table, and has exactly its columns. */
export function fromLine(tables: Tables, [table, columns]: Line): [TableName, Row] | undefined {
  const name = TABLE_NAMES.find((each) => getTableName(tables[each]) === table);
  if (!name) return undefined;
  const fields = Object.entries(getTableColumns(tables[name])).map(([field, column]) => [field, columns[column.name]]);
  const isWhole = fields.length === Object.keys(columns).length && fields.every(([, value]) => value !== undefined);
  return isWhole ? [name, Object.fromEntries(fields)] : undefined;
}
