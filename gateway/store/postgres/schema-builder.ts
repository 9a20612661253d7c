// Column types that behave as SQLite's do, so that one set of queries serves both databases.
import { bigint, boolean, customType, getTableConfig, index, pgSchema, primaryKey } from 'drizzle-orm/pg-core';
import type { SchemaBuilder } from '../schema-builder.js';

/** PostgreSQL's text cannot hold NUL. This escape keeps the byte order. */
function escapeNul(value: string): string {
  return value.replaceAll('\x01', '\x01\x02').replaceAll('\0', '\x01\x01');
}

function restoreNul(stored: string): string {
  if (!stored.includes('\x01')) return stored;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are the escape
  return stored.replace(/\x01[\x01\x02]/g, (pair) => (pair === '\x01\x01' ? '\0' : '\x01'));
}

/** Any string, compared byte by byte whatever the database's locale. */
const text = customType<{ data: string; driverData: string }>({
  dataType: () => 'text COLLATE "C"',
  toDriver: escapeNul,
  fromDriver: restoreNul,
});

/** Kept as text, because `jsonb` reorders keys and refuses some strings. */
const json = customType<{ data: unknown; driverData: string }>({
  dataType: () => 'text',
  toDriver: (value) => JSON.stringify(value),
  fromDriver: (stored) => JSON.parse(stored),
});

export const schemaBuilder: SchemaBuilder = {
  // A schema of its own lets Toolbay share a database with an app. migrate.ts creates it.
  table: pgSchema('toolbay').table,
  index,
  primaryKey,
  getTableConfig,
  text,
  json,
  boolean,
  integer: (name = '') => bigint(name, { mode: 'number' }),
};
