import type { Log } from '../../kernel/log.js';
import type { Database } from '../database.js';
import type { Keyring } from './keyring.js';
import { keyIdsInUse, reseal } from './sealed-rows.js';

/** Moves the secrets to the first key, but never to one that a running replica lacks. */
export class Rotation {
  /** Whether every running replica has the same first key. */
  private isAgreed = true;
  private isReported = false;

  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly log: Log,
  ) {}

  /** Takes the key ids of the other running replicas. Returns whether they have just come to agree. */
  noteReplicaKeys(others: readonly (readonly string[])[]): boolean {
    const { keyring, isAgreed: wasAgreed } = this;
    keyring.sealingId = keyring.sharedWith(others) ?? keyring.sealingId;
    this.isAgreed = others.every(([first]) => first === keyring.ids[0]);
    return this.isAgreed && !wasAgreed;
  }

  async advance(signal: AbortSignal): Promise<void> {
    const { database, keyring, log } = this;
    if (keyring.ids.length === 1 || !this.isAgreed) return;
    const { moved, damaged } = await reseal(database, keyring, signal);
    if (this.isReported && moved === 0) return;
    this.isReported = (await keyIdsInUse(database)).every((id) => id === keyring.ids[0]) || damaged > 0;
    if (damaged > 0)
      log('error', 'Some secrets could not be opened, so they stay under their old key.', { moved, damaged });
    else if (this.isReported)
      log('info', 'Every secret is under the first encryption key. The others can be removed.', { moved });
  }
}
