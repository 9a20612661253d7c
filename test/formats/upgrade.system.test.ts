import { afterAll, expect, test } from 'vitest';
import { temporaryFolders } from '../../gateway/store/test-support/folders.js';
import { openStore } from '../../gateway/store/test-support/with-features.js';
import { runOnPostgres } from '../record/plain-sql.js';
import { query, startPostgres } from '../support/postgres.js';
import { endLeases, readFixture } from './fixtures.js';
import { describeUpgrade } from './upgrade-suite.js';

const postgres = await startPostgres();
afterAll(() => postgres.close());
const newFolder = temporaryFolders();
const newDatabase = async () => ({ ...(await newFolder()), ...(await postgres.newDatabase()) });

async function newFormat1() {
  const config = await newDatabase();
  await query(config.database, readFixture(1, 'postgres.sql') + endLeases('toolbay.replicas'));
  return config;
}

describeUpgrade({ newDatabase, newFormat1, run: runOnPostgres });

test('a database is not upgraded while a replica of an earlier release runs, but a killed one is waited for', async () => {
  const config = await newFormat1();
  const leaseFor = (ms) =>
    runOnPostgres(config, `UPDATE replicas SET expires_at = extract(epoch from now()) * 1000 + ${ms}`);
  await leaseFor(3_600_000);
  await expect(openStore(config)).rejects.toThrow(/replicas of an earlier release are running.*Nothing was changed/);
  expect(await runOnPostgres(config, 'SELECT lines FROM calls')).toHaveLength(1);
  await leaseFor(1000);
  await (await openStore(config)).close();
});
