// The tables that only PostgreSQL has. They belong to running replicas, so they are neither backed up nor erased.
import { schemaBuilder } from './schema-builder.js';

const { table, text, integer, json } = schemaBuilder;

export const replicas = table('replicas', {
  id: text().primaryKey(),
  /** The ids of its encryption keys, in the order of its config. */
  keys: json().$type<string[]>().notNull(),
  expiresAt: integer('expires_at').notNull(),
});

/** Messages that are too long for NOTIFY. The table keeps the name that format 1 gave it. */
export const overflow = table('parcels', {
  id: text().primaryKey(),
  sealed: text().notNull(),
  expiresAt: integer('expires_at').notNull(),
});
