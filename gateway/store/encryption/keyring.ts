import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

export const KEY_ID_LENGTH = 12;
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** What a sealed value is bound to, such as its table and primary key. A copy in another row does not open. */
export type SealContext = readonly string[];

function derive(secret: string, purpose: string, bytes: number): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, 'toolbay', purpose, bytes));
}

export function keyIdOf(secret: string): string {
  return derive(secret, 'key id', KEY_ID_LENGTH / 2).toString('hex');
}

/**
 * Seals and opens values. A sealed value is its key's id, then the nonce, the ciphertext and the tag in base64. There is
 * no version field: a later cipher would derive other key ids from the same secrets.
 */
export class Keyring {
  /** In the order of the config. */
  readonly ids: readonly string[];
  /** The id of the key that seals: the first, except while a running replica lacks it. */
  sealingId: string;
  private readonly keys: ReadonlyMap<string, Buffer>;

  constructor(secrets: readonly string[]) {
    this.keys = new Map(secrets.map((secret) => [keyIdOf(secret), derive(secret, CIPHER, 32)]));
    this.ids = [...this.keys.keys()];
    this.sealingId = this.ids[0] as string;
  }

  /** The first key that each of these lists of ids has too. */
  sharedWith(others: readonly (readonly string[])[]): string | undefined {
    return this.ids.find((id) => others.every((ids) => ids.includes(id)));
  }

  hasKeyOf(sealed: string): boolean {
    return this.keys.has(sealed.slice(0, KEY_ID_LENGTH));
  }

  seal(context: SealContext, text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.keyOf(this.sealingId), nonce).setAAD(
      Buffer.from(JSON.stringify(context)),
    );
    const body = [nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()];
    return this.sealingId + Buffer.concat(body).toString('base64');
  }

  open(context: SealContext, sealed: string): string {
    const key = this.keyOf(sealed.slice(0, KEY_ID_LENGTH));
    const body = Buffer.from(sealed.slice(KEY_ID_LENGTH), 'base64');
    try {
      const decipher = createDecipheriv(CIPHER, key, body.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAAD(Buffer.from(JSON.stringify(context))).setAuthTag(body.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(body.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    } catch {
      throw new Error(`The encrypted value at ${JSON.stringify(context)} is damaged, or was copied from another row.`);
    }
  }

  private keyOf(id: string): Buffer {
    const key = this.keys.get(id);
    if (!key) throw new Error(`A value is encrypted with the key ${id}, which is not in "encryptionKeys".`);
    return key;
  }
}
