import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { temporaryFolders } from '../../gateway/store/test-support/folders.js';
import { openStore } from '../../gateway/store/test-support/with-features.js';
import { runOnSqlite } from '../record/plain-sql.js';
import { factsOf, readFixture } from './fixtures.js';
import { describeUpgrade } from './upgrade-suite.js';

const newDatabase = temporaryFolders();

async function newFormat1() {
  const { data } = await newDatabase();
  const db = new Sqlite(join(data, 'toolbay.db'));
  db.exec(`PRAGMA journal_mode = WAL; BEGIN; ${readFixture(1, 'sqlite.sql')} COMMIT`).close();
  return { data, encryptionKeys: [factsOf(1).key] };
}

describeUpgrade({ newDatabase, newFormat1, run: runOnSqlite });

test('a database is not upgraded while an earlier release has it open', async () => {
  const config = await newFormat1();
  const earlier = new Sqlite(join(config.data, 'toolbay.db'));
  const readPacked = () => earlier.prepare('SELECT lines FROM calls').all();
  const before = readPacked();
  await expect(openStore(config)).rejects.toThrow(/another program has it open.*Nothing was changed/);
  expect(readPacked()).toEqual(before);
  earlier.close();
  await (await openStore(config)).close();
});
