import type { StoreConfig } from '../database.js';
import { createKeyFile, keyFileIn, readKeyFile } from './key-file.js';
import { Keyring, keyIdOf } from './keyring.js';

/** The config's keys, then the key file's. Throws unless they include all of `neededIds`, which `holder` uses. */
export function loadKeyring(config: StoreConfig, neededIds: readonly string[], holder: string): Keyring {
  const { data, database, encryptionKeys = [] } = config;
  if (database !== undefined && encryptionKeys.length === 0) {
    throw new Error('PostgreSQL needs "encryptionKeys" in the config. Make a key with: openssl rand -hex 32');
  }
  const fromFile = database === undefined ? readKeyFile(keyFileIn(data)) : undefined;
  const secrets = fromFile === undefined ? encryptionKeys : [...encryptionKeys, fromFile];
  const held = secrets.map(keyIdOf);
  const missing = neededIds.filter((id) => !held.includes(id));
  if (missing.length > 0) {
    const orFile =
      database === undefined
        ? `, or put it back in ${keyFileIn(data)}`
        : '. A gateway on SQLite may have kept it as encryption.key in its data folder';
    throw new Error(
      `${holder} holds secrets under an encryption key that this gateway does not have (key id ${missing.join(', ')}). ` +
        `Add that key to "encryptionKeys"${orFile}. Nothing was changed.`,
    );
  }
  return new Keyring(secrets.length > 0 ? secrets : [createKeyFile(keyFileIn(data))]);
}
