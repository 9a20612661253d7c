import { randomBytes, randomUUID } from 'node:crypto';
import { linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../failures.js';

export function keyFileIn(folder: string): string {
  return join(folder, 'encryption.key');
}

export function readKeyFile(folder: string): string | undefined {
  try {
    const secret = readFileSync(keyFileIn(folder), 'utf8').trim();
    if (!secret) throw new Error(`The key file ${keyFileIn(folder)} is empty. Put the key back, or remove the file.`);
    return secret;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Of several processes that do this at once, all get the key of the first. */
export function createKeyFile(folder: string): string {
  const draft = `${keyFileIn(folder)}.${randomUUID()}`;
  try {
    writeFileSync(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
    linkSync(draft, keyFileIn(folder));
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return readKeyFile(folder) as string;
}
