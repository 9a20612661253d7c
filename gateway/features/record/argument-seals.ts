import { randomBytes } from 'node:crypto';
import type { CallLine } from '../../store/call-lines.js';
import { Keyring } from '../../store/encryption/keyring.js';
import type { Vault } from '../../store/store.js';

const OWNER = 'record';
const DAY_SECONDS = 86_400;

const dayOf = (second: number): number => Math.floor(second / DAY_SECONDS);

/**
 * Seals arguments under a key for each day, which lies in the vault. A new encryption key then has those few to seal
 * again, not every call.
 */
export class ArgumentSeals {
  private readonly keyrings = new Map<number, Keyring>();

  constructor(private readonly vault: Vault) {}

  async seal(user: string, second: number, texts: readonly (string | undefined)[]): Promise<string> {
    const day = dayOf(second);
    let keyring = await this.find(day);
    while (!keyring) {
      await this.vault.write(OWNER, String(day), { secret: randomBytes(32).toString('hex') }, { ifVersion: 0 });
      keyring = await this.find(day);
    }
    return keyring.seal(['calls', user, String(second)], JSON.stringify(texts));
  }

  /** Empty for a line that has none, or whose key has gone: with its day, or with a lost encryption key. */
  async open({ user, second, arguments: sealed }: CallLine): Promise<(string | null)[]> {
    const keyring = sealed === '' ? undefined : await this.find(dayOf(second));
    return keyring?.hasKeyOf(sealed) ? JSON.parse(keyring.open(['calls', user, String(second)], sealed)) : [];
  }

  async removeBefore(second: number): Promise<void> {
    const isOver = (day: number): boolean => day < dayOf(second);
    for (const day of this.keyrings.keys()) if (isOver(day)) this.keyrings.delete(day);
    for (const day of await this.vault.keys(OWNER)) if (isOver(Number(day))) await this.vault.remove(OWNER, day);
  }

  private async find(day: number): Promise<Keyring | undefined> {
    if (!this.keyrings.has(day)) {
      const entry = await this.vault.read(OWNER, String(day));
      if (entry) this.keyrings.set(day, new Keyring([String(entry.value.secret)]));
    }
    return this.keyrings.get(day);
  }
}
