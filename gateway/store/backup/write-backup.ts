import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { type SQL, sql } from 'drizzle-orm';
import type { Database, Queries, Tables } from '../database.js';
import {
  type EndMark,
  FORMAT,
  type Header,
  keyOf,
  type Line,
  type Row,
  TABLE_NAMES,
  type TableName,
  toLine,
} from './format.js';

const line = (value: Header | Line | EndMark): string => `${JSON.stringify(value)}\n`;

async function* pagesOf(db: Queries, tables: Tables, name: TableName): AsyncGenerator<Row[]> {
  const key = keyOf(tables, name);
  const columns = key.map(({ column }) => column);
  // A listing can be megabytes long, and a row of calls tens of kilobytes.
  const pageSize = name === 'listings' ? 10 : name === 'calls' ? 200 : 2000;
  for (let after: SQL | undefined; ; ) {
    const rows: Row[] = await db
      .select()
      .from(tables[name])
      .where(after)
      .orderBy(...columns)
      .limit(pageSize);
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    after = sql`${columns} > ${key.map(({ field, column }) => sql.param(last[field], column))}`;
  }
}

/** Writes the database as it is at one moment, while others go on using it. Resolves to the number of rows. */
export function writeBackup({ tables, snapshot }: Database, output: Writable): Promise<number> {
  return snapshot(async (db) => {
    let rows = 0;
    async function* lines(): AsyncGenerator<string> {
      yield line({ toolbayBackup: FORMAT, createdAt: new Date().toISOString() });
      for (const name of TABLE_NAMES) {
        for await (const page of pagesOf(db, tables, name)) {
          rows += page.length;
          yield page.map((row) => line(toLine(tables, name, row))).join('');
        }
      }
      yield line({ rows });
    }
    await pipeline(lines, createGzip(), output);
    return rows;
  });
}
