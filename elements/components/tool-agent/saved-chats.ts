import type { Conversation } from '../../agent/conversation.js';

const DATABASE = 'toolbay-agent';
const CHATS = 'chats';

export interface SavedChat {
  id: string;
  /** Milliseconds since the epoch. It orders the tabs. */
  startedAt: number;
  /** The user's name for it. */
  name: string;
  draft: string;
  contexts: readonly string[];
  conversation: Conversation;
}

function openDatabase(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(DATABASE, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(CHATS);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
}

/** One owner's chats in IndexedDB, which has room for results with images. No other owner's can be reached from here. */
export class SavedChats {
  readonly #owner: string;
  readonly #database = openDatabase();
  readonly #channel: BroadcastChannel;

  /** `onChange` is called with the id of a chat that another browser tab has changed. */
  constructor(owner: string, onChange: (id: string) => void) {
    this.#owner = owner;
    this.#channel = new BroadcastChannel(`${DATABASE} ${owner}`);
    this.#channel.onmessage = ({ data }) => onChange(String(data));
    this.#database.then(
      // Open connections would hold up a site that clears its storage.
      (database) => database.addEventListener('versionchange', () => database.close()),
      () => {},
    );
  }

  /** An array sorts after every string. */
  get #all(): IDBKeyRange {
    return IDBKeyRange.bound([this.#owner], [this.#owner, []]);
  }

  list(): Promise<SavedChat[]> {
    return this.#transact('readonly', (chats) => chats.getAll(this.#all));
  }

  clear(): Promise<undefined> {
    return this.#transact('readwrite', (chats) => chats.delete(this.#all));
  }

  read(id: string): Promise<SavedChat | undefined> {
    return this.#transact('readonly', (chats) => chats.get([this.#owner, id]));
  }

  /** With no `chat`, deletes it. */
  async write(id: string, chat: SavedChat | undefined, notifiesTabs: boolean): Promise<void> {
    const key = [this.#owner, id];
    await this.#transact<unknown>(
      'readwrite',
      (chats) => (chat ? chats.put(chat, key) : chats.delete(key)) as IDBRequest,
    );
    if (notifiesTabs && this.#channel.onmessage) this.#channel.postMessage(id);
  }

  /** Writes that have begun still end. */
  close(): void {
    this.#channel.onmessage = null;
    this.#channel.close();
    this.#database.then(
      (database) => database.close(),
      () => {},
    );
  }

  async #transact<T>(mode: IDBTransactionMode, makeRequest: (chats: IDBObjectStore) => IDBRequest<T>): Promise<T> {
    const transaction = (await this.#database).transaction(CHATS, mode);
    const request = makeRequest(transaction.objectStore(CHATS));
    // At once, in case the page is leaving.
    transaction.commit();
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  }
}
