import type { Host } from '../../agent/host-types.js';
import { Chat, type ChatListener } from './chat.js';
import { type SavedChat, SavedChats } from './saved-chats.js';

export const MAX_CHATS = 5;
const SAVE_EVERY_MS = 500;
/** In `sessionStorage`, so that each browser tab comes back to its own chat. It holds only a random id. */
const SHOWN_KEY = 'toolbay-agent-shown';

export interface ChatsListener extends Omit<ChatListener, 'change'> {
  change(): void;
  /** A change in a running turn. There may be hundreds a second. */
  progress(): void;
}

/** One user's open chats, kept in step with what is saved. There is always one. */
export class Chats {
  list: Chat[] = [];
  /** The browser refused the last read or write. */
  isUnsaved = false;
  readonly #host: Host;
  readonly #listener: ChatsListener;
  readonly #saved?: SavedChats;
  readonly #pendingSaves = new Map<Chat, ReturnType<typeof setTimeout>>();
  #shownId?: string | null;
  #isClosed = false;

  /** With no `owner`, nothing is saved. */
  constructor(host: Host, owner: string | undefined, listener: ChatsListener) {
    this.#host = host;
    this.#listener = listener;
    this.#saved = owner === undefined ? undefined : new SavedChats(owner, (id) => this.#handleSavedChange(id));
  }

  get shown(): Chat {
    return (this.list.find(({ id }) => id === this.#shownId) ?? this.list.at(-1)) as Chat;
  }

  get isFull(): boolean {
    return this.list.length >= MAX_CHATS;
  }

  async load(): Promise<void> {
    try {
      for (const saved of (await this.#saved?.list()) ?? []) this.#restore(saved);
      this.#shownId = this.#saved && sessionStorage.getItem(SHOWN_KEY);
    } catch {
      this.isUnsaved = true;
    }
    if (this.list.length === 0) this.#open();
    this.#shownId = this.shown.id;
  }

  show(chat: Chat): void {
    this.#shownId = chat.id;
    chat.isUnread = false;
    try {
      if (this.#saved) sessionStorage.setItem(SHOWN_KEY, chat.id);
    } catch {
      // After a reload the newest is shown.
    }
    this.#listener.change();
  }

  /** Starts a chat, or brings back one that was closed. */
  start(closed?: SavedChat): void {
    if (closed && this.list.length === 1 && this.shown.isBlank) this.list = [];
    const chat = this.#open(closed);
    this.save(chat);
    this.show(chat);
  }

  remove(chat: Chat): void {
    this.#drop(chat);
    this.#write(chat.id, undefined, true);
  }

  /** Also deletes what is saved but not open, such as a chat that could not be read. */
  async forget(): Promise<void> {
    for (const chat of this.list) this.remove(chat);
    await this.#saved?.clear();
  }

  /** Other browser tabs are notified only when the chat is idle: a running turn would look stopped there. */
  save(chat: Chat, notifiesTabs = !chat.agent.isRunning): void {
    clearTimeout(this.#pendingSaves.get(chat));
    this.#pendingSaves.delete(chat);
    if (this.#saved && this.list.includes(chat))
      this.#write(chat.id, chat.isBlank ? undefined : chat.toJSON(), notifiesTabs && !chat.isBlank);
  }

  saveSoon(chat: Chat): void {
    if (!this.#pendingSaves.has(chat))
      this.#pendingSaves.set(
        chat,
        setTimeout(() => this.save(chat, false), SAVE_EVERY_MS),
      );
  }

  flush(): void {
    for (const chat of [...this.#pendingSaves.keys()]) this.save(chat, false);
  }

  close(): void {
    this.flush();
    this.#isClosed = true;
    this.#saved?.close();
  }

  #write(id: string, chat: SavedChat | undefined, notifiesTabs: boolean): void {
    if (this.#isClosed) return;
    const setUnsaved = (isUnsaved: boolean) => (): void => {
      if (isUnsaved === this.isUnsaved) return;
      this.isUnsaved = isUnsaved;
      this.#listener.change();
    };
    this.#saved?.write(id, chat, notifiesTabs).then(setUnsaved(false), setUnsaved(true));
  }

  #open(saved?: SavedChat): Chat {
    const isOpen = (chat: Chat): boolean => !this.#isClosed && this.list.includes(chat);
    const listener: ChatListener = {
      change: (chat) => {
        if (!isOpen(chat)) return;
        if (chat.agent.isRunning) this.saveSoon(chat);
        this.#listener[chat.agent.isRunning ? 'progress' : 'change']();
      },
      turn: (chat, turn) => {
        if (!isOpen(chat)) return;
        chat.isUnread = turn.status !== 'running' && chat !== this.shown;
        this.save(chat);
        this.#listener.turn(chat, turn);
      },
      question: (chat) => isOpen(chat) && this.#listener.question(chat),
    };
    const chat = new Chat(this.#host, listener, saved);
    this.list = [...this.list.filter(({ id }) => id !== chat.id), chat].sort((a, b) => a.startedAt - b.startedAt);
    return chat;
  }

  #restore(saved: SavedChat): void {
    try {
      this.#open(saved);
    } catch (error) {
      // It stays saved: a newer version may have written it.
      console.warn('Toolbay: a saved chat cannot be read.', error);
    }
  }

  #drop(chat: Chat): void {
    const wasShown = chat === this.shown;
    const place = this.list.indexOf(chat);
    this.list = this.list.filter((other) => other !== chat);
    chat.agent.stop();
    if (this.list.length === 0) this.#open();
    if (wasShown) this.show(this.list[place] ?? this.shown);
    this.#listener.change();
  }

  async #handleSavedChange(id: string): Promise<void> {
    const saved = await this.#saved?.read(id).catch(() => null);
    const own = this.list.find((chat) => chat.id === id);
    if (saved === null || this.#isClosed || own?.agent.isRunning || own?.isStarting) return;
    if (!saved) return own && this.#drop(own);
    const spare = !own && this.isFull && this.list.find(({ isBlank }) => isBlank);
    this.#restore({ ...saved, draft: own?.draft ?? '' });
    if (spare) this.#drop(spare);
    this.#listener.change();
  }
}
