import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { getTableColumns, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { Queries } from '../database.js';
import type { DatabaseWithRules, Row } from '../table-set.js';
import { type BackedUpTable, backedUpTables, FORMAT, toLine } from './format.js';

const jsonLine = (value: object): string => `${JSON.stringify(value)}\n`;

async function* pagesOf(db: Queries, { table, key, pageSize }: BackedUpTable): AsyncGenerator<Row[]> {
  const columns = key.map((field) => getTableColumns(table)[field] as PgColumn);
  for (let after: SQL | undefined; ; ) {
    const rows: Row[] = await db
      .select()
      .from(table)
      .where(after)
      .orderBy(...columns)
      .limit(pageSize);
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    after = sql`${columns} > ${key.map((field, index) => sql.param(last[field], columns[index]))}`;
  }
}

/** Writes the database as it is at one moment, while others go on using it. Resolves to the number of rows. */
export function writeBackup({ rules, snapshot }: DatabaseWithRules<unknown>, output: Writable): Promise<number> {
  return snapshot(async (db) => {
    let rows = 0;
    async function* lines(): AsyncGenerator<string> {
      yield jsonLine({ toolbayBackup: FORMAT, createdAt: new Date().toISOString() });
      for (const source of backedUpTables(rules).values()) {
        for await (const page of pagesOf(db, source)) {
          rows += page.length;
          yield page.map((row) => jsonLine(toLine(source.table, row))).join('');
        }
      }
      yield jsonLine({ rows });
    }
    await pipeline(lines, createGzip(), output);
    return rows;
  });
}
