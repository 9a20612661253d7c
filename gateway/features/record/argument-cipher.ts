import { randomBytes } from 'node:crypto';
import { Keyring } from '../../store/encryption/keyring.js';
import type { Vault } from '../../store/store.js';
import { argumentIndexOf } from './call-id.js';
import type { CallRow } from './schema.js';

const OWNER = 'record';
const DAY_MS = 86_400_000;

const dayOf = (time: number): number => Math.floor(time / DAY_MS);
const contextOf = ({ user, endedAt }: CallRow): string[] => ['calls', user, String(Math.floor(endedAt / 1000))];

/**
 * Seals arguments under a key for each day, which is kept in the vault. Rotating the encryption key then has only
 * those keys to seal again, not every call. What is sealed is a JSON list: see call-id.ts.
 */
export class ArgumentCipher {
  private readonly keyrings = new Map<number, Keyring>();

  constructor(private readonly vault: Vault) {}

  async seal(call: CallRow, text: string): Promise<string> {
    const day = dayOf(call.endedAt);
    let keyring = await this.find(day);
    while (!keyring) {
      await this.vault.write(OWNER, String(day), { secret: randomBytes(32).toString('hex') }, { ifVersion: 0 });
      keyring = await this.find(day);
    }
    return keyring.seal(contextOf(call), JSON.stringify([text]));
  }

  /** Undefined if the call has none, or if their key is gone: with its day, or with a lost encryption key. */
  async open(call: CallRow): Promise<string | undefined> {
    const sealed = call.sealedArguments;
    if (sealed === null) return undefined;
    const keyring = await this.find(dayOf(call.endedAt));
    if (!keyring?.hasKeyOf(sealed)) return undefined;
    return JSON.parse(keyring.open(contextOf(call), sealed))[argumentIndexOf(call.id)] ?? undefined;
  }

  async removeKeysBefore(time: number): Promise<void> {
    const isOver = (day: number): boolean => day < dayOf(time);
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
