// The secret that proves that a program is the user's own, in local mode. It is never sent: each use has a credential
// that is derived from it, so a leaked credential reveals no other.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createKeyFile, readKeyFile } from './key-file.js';
import { checkKeyFile, protectFolder } from './key-permissions.js';

/**
 * `owner` may do everything in the API, and `client` may read and call. `window` may say in which folder and with
 * which variables commands start, which amounts to running any program.
 */
export type KeyUse = 'owner' | 'client' | 'window';

export const CREDENTIAL_PREFIX = 'tbayl_';

/** Compares in constant time. The length of these secrets is public. */
export function isSameSecret(one: string, other: string): boolean {
  const [given, wanted] = [Buffer.from(one), Buffer.from(other)];
  return given.length === wanted.length && timingSafeEqual(given, wanted);
}

export class LocalKey {
  private readonly credentials: Record<KeyUse, string>;

  private constructor(
    /** The data folder that holds it. */
    readonly data: string,
    private readonly secret: string,
  ) {
    const derive = (use: KeyUse): string => CREDENTIAL_PREFIX + this.sign(use);
    this.credentials = { owner: derive('owner'), client: derive('client'), window: derive('window') };
  }

  /** Makes the data folder's key if it has none. Throws if another user could know the key. */
  static open(data: string): LocalKey {
    const file = join(data, 'local.key');
    mkdirSync(data, { recursive: true, mode: 0o700 });
    protectFolder(data);
    const secret = readKeyFile(file) ?? createKeyFile(file);
    checkKeyFile(file);
    return new LocalKey(data, secret);
  }

  credential(use: KeyUse): string {
    return this.credentials[use];
  }

  isCredential(use: KeyUse, token: string): boolean {
    return isSameSecret(token, this.credential(use));
  }

  sign(text: string): string {
    return createHmac('sha256', this.secret).update(text).digest('base64url');
  }
}
