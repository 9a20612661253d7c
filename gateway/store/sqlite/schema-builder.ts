import { getTableConfig, index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { SchemaBuilder } from '../schema-builder.js';

export const schemaBuilder = {
  table: sqliteTable,
  index,
  primaryKey,
  getTableConfig,
  text,
  integer,
  boolean: (name = '') => integer(name, { mode: 'boolean' }),
  json: (name = '') => text(name, { mode: 'json' }),
} satisfies Record<keyof SchemaBuilder, unknown> as unknown as SchemaBuilder;
