import type { AskList } from '../../core/approval-wire.js';
import { type AskSettings, toAskSettings } from '../../core/ask.js';
import { Semaphore } from '../../core/queue.js';
import { userOwner } from '../sources/owner.js';
import type { Vault } from '../store/store.js';

const KEY = 'ask';
const NO_LIST: AskList = { asks: [], grants: [] };
const NO_SETTINGS = toAskSettings(NO_LIST);
/** The version of an absent entry, and of one that is not known. */
const ABSENT = 0;
const UNKNOWN = -1;

/** A user's settings are one entry of the vault, so they are backed up and erased with all else that is theirs. */
export async function readAskList(vault: Vault, user: string): Promise<{ list: AskList; version: number }> {
  const entry = await vault.read(userOwner(user).key, KEY);
  return { list: (entry?.value as AskList | undefined) ?? NO_LIST, version: entry?.version ?? ABSENT };
}

/** Applies `edit` to what is stored, again if another writer got in between. */
export async function editAskList(vault: Vault, user: string, edit: (list: AskList) => AskList): Promise<void> {
  for (;;) {
    const { list, version } = await readAskList(vault, user);
    if (await vault.write(userOwner(user).key, KEY, { ...edit(list) }, { ifVersion: version })) return;
  }
}

/** One user's ask settings in memory, so that no call reads the store to learn that it need not wait. */
export class UserAsks {
  settings: AskSettings = NO_SETTINGS;
  private version = UNKNOWN;
  private readonly reads = new Semaphore(1);
  private watchers?: Set<(group?: string) => void>;

  /** False until they have been read, and after a failed read. The user's requests wait until they are. */
  get isKnown(): boolean {
    return this.version !== UNKNOWN;
  }

  /** Reads run one after another, so that the last change wins. `group` is the one that changed, if that is known. */
  read(vault: Vault, user: string, group?: string): Promise<void> {
    return this.reads.run(async () => {
      const before = this.version;
      const { list, version } = await readAskList(vault, user).catch((error: unknown) => {
        this.version = UNKNOWN;
        throw error;
      });
      this.version = version;
      if (version !== before) this.settings = version === ABSENT ? NO_SETTINGS : toAskSettings(list);
      if (version !== before || group !== undefined) for (const notify of this.watchers ?? []) notify(group);
    });
  }

  /** Returns a function that stops watching. */
  watch(notify: (group?: string) => void): () => void {
    this.watchers ??= new Set();
    this.watchers.add(notify);
    return () => this.watchers?.delete(notify);
  }
}
