import { and, eq, gt, lt, lte, sql } from 'drizzle-orm';
import { NO_CHOICES } from '../../../core/choices.js';
import { type CoreTables, defineCoreSchema } from '../schema.js';
import { defineTables, deleteUserRows, type Erasure } from '../table-set.js';
import { removeBaselines } from './known-tools.js';
import { digestOf } from './revisions.js';

function deleteOwnedRows({ db, table, user }: Erasure<CoreTables['servers' | 'vault'], unknown>): Promise<unknown> {
  return db.delete(table).where(eq(table.owner, `user:${user}`));
}

export const CORE_TABLES = defineTables(defineCoreSchema, {
  // First, because erasure must lock the user's revision before their other rows, as every change of choices does.
  revisions: {
    backup: { key: ['userDigest'] },
    eraseUser: ({ db, table, user }) =>
      db
        .update(table)
        .set({ revision: sql`${table.revision} + 1`, mode: NO_CHOICES.mode, active: '' })
        .where(eq(table.userDigest, digestOf(user))),
  },
  choices: { backup: { key: ['user', 'profile', 'group', 'tool'] }, eraseUser: deleteUserRows },
  tokens: { backup: { key: ['id'] }, eraseUser: deleteUserRows },
  sessions: { backup: { key: ['id'] }, eraseUser: deleteUserRows },
  profiles: { backup: { key: ['user', 'name'] }, eraseUser: deleteUserRows },
  sharedProfiles: { backup: { key: ['org'] }, eraseUser: 'holds no user data' },
  policies: { backup: { key: ['org'] }, eraseUser: 'holds no user data' },
  servers: { backup: { key: ['owner', 'id'] }, eraseUser: deleteOwnedRows },
  vault: {
    backup: { key: ['owner', 'id'] },
    eraseUser: deleteOwnedRows,
    sweep: ({ tables: { vault }, write }) => write((db) => db.delete(vault).where(lte(vault.expiresAt, Date.now()))),
  },
  listings: {
    backup: { key: ['key'], pageSize: 10, isFilledAtStart: true },
    eraseUser({ db, table, user }) {
      // The keys that start with `["user:ID",`: a hyphen is the next byte after a comma.
      const prefix = `[${JSON.stringify(`user:${user}`)}`;
      return db.delete(table).where(and(gt(table.key, `${prefix},`), lt(table.key, `${prefix}-`)));
    },
  },
  acceptances: { backup: { key: ['user', 'source', 'tool'] }, eraseUser: deleteUserRows },
  baselines: {
    backup: { key: ['user', 'source'], isFilledAtStart: true },
    eraseUser: ({ db, table, tables, user }) => removeBaselines(db, tables, eq(table.user, user)),
  },
  // Users share these lists. `removeBaselines` removes one with the last baseline that names it.
  baselineTools: { backup: { key: ['digest', 'tool'], isFilledAtStart: true }, eraseUser: 'holds no user data' },
  users: { backup: { key: ['id'] }, eraseUser: ({ db, table, user }) => db.delete(table).where(eq(table.id, user)) },
  // Locks belong to running processes. The sweep removes those of holders that died.
  locks: {
    backup: 'not backed up',
    eraseUser: 'holds no user data',
    sweep: ({ tables: { locks }, now, write }) => write((db) => db.delete(locks).where(lt(locks.expiresAt, now))),
  },
});
