import { existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { describeBackups, describeEncryption, NEW_KEY, withStore } from '../test-support/at-rest-suite.js';
import { temporaryFolders } from '../test-support/folders.js';
import { fillUser, readUser } from '../test-support/sample-user.js';
import { describeStore } from '../test-support/store-suite.js';
import { openDatabase, openStore } from '../test-support/with-features.js';

const newConfig = temporaryFolders();

describe('on SQLite', () => {
  describeStore(newConfig);
  describeEncryption(newConfig);
  describeBackups(newConfig, newConfig);
});

test('every table has the primary key that a backup reads it by', async () => {
  const { rules, close } = await openDatabase(await newConfig());
  await close();
  expect(rules.filter(({ key }) => key.length === 0)).toEqual([]);
});

test('with no key in the config, a private key file is made, and a key in the config takes over from it', async () => {
  const config = await newConfig();
  const keyFile = join(config.data, 'encryption.key');
  const before = await withStore(config, (store) => fillUser(store, 'ann').then(() => readUser(store, 'ann')));
  if (process.platform !== 'win32') expect(statSync(keyFile).mode & 0o077).toBe(0);

  renameSync(keyFile, `${keyFile}.away`);
  await expect(openStore(config)).rejects.toThrow(`put it back in ${keyFile}`);
  expect(existsSync(keyFile)).toBe(false);
  renameSync(`${keyFile}.away`, keyFile);

  const withKey = { ...config, encryptionKeys: [NEW_KEY] };
  await withStore(withKey, async () => {});
  renameSync(keyFile, `${keyFile}.away`);
  expect(await withStore(withKey, (store) => readUser(store, 'ann'))).toEqual(before);
});

test('a database from a newer release is refused', async () => {
  const config = await newConfig();
  const file = new Sqlite(join(config.data, 'toolbay.db'));
  file.pragma('user_version = 1000');
  file.close();
  await expect(openStore(config)).rejects.toThrow('Upgrade Toolbay');
});
