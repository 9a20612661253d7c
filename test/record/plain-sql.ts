// Runs one statement as an operator would, with none of the gateway's code, and gives its rows.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { query } from '../support/postgres.js';

export async function runOnSqlite({ data }, text: string) {
  const db = new Sqlite(join(data, 'toolbay.db'));
  try {
    const statement = db.prepare(text);
    return statement.reader ? statement.all() : statement.run();
  } finally {
    db.close();
  }
}

export const runOnPostgres = ({ database }, text: string) => query(`${database}?options=-csearch_path=toolbay`, text);
