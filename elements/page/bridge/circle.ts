// The tabs that share a stream find each other and choose a leader over a BroadcastChannel, which every page has.
// Web Locks, which only secure pages have, add one thing: the others know at once when a tab has crashed.

const TICK_MS = 1000;
/** How long a newcomer waits for a leader to speak up. */
const GREETING_MS = 150;
// In ticks, not in time: a tab whose own timers were held up must not blame the others.
const PING_AFTER = 2;
/** Under the five seconds for which the gateway keeps the tabs of a stream that has ended. */
const DEPOSE_AFTER = 4;
const EXPEL_AFTER = 6;

type Message<State, Note> = { from: string; wants: readonly string[]; holdsLock: boolean } & (
  | { kind: 'hello' | 'here' | 'ping' }
  | { kind: 'lead'; term: number; state: State; knows: readonly string[] }
  | { kind: 'bye'; who: string }
  | { kind: 'note'; note: Note }
);

interface Member {
  readonly wants: readonly string[];
  /** Whether its lock will tell of its end. If not, it has to answer the roll call. */
  readonly isWatched: boolean;
  silentTicks: number;
}

export interface CircleHooks<State, Note> {
  /** The members or the leader changed. */
  changed(): void;
  /** What this member, as the leader, tells the others of its stream. */
  state(): State;
  heardState(state: State): void;
  heardNote(note: Note, isFromLeader: boolean): void;
  left(id: string, wants: readonly string[]): void;
  /** The others took this member for dead. It has left. */
  expelled(): void;
}

/** Sorts by age. `randomUUID` is for secure pages only. */
export function newId(): string {
  return [Date.now(), ...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join('-');
}

export class Circle<State, Note> {
  readonly id = newId();
  readonly #name: string;
  readonly #wants: readonly string[];
  readonly #hooks: CircleHooks<State, Note>;
  readonly #others = new Map<string, Member>();
  readonly #leaving = new AbortController();
  #channel?: BroadcastChannel;
  #locks?: LockManager;
  #leader?: string;
  #term = 0;
  #leaderSilentTicks = 0;

  /** `wants` are the names of the events that this member listens to. */
  constructor(name: string, wants: readonly string[], hooks: CircleHooks<State, Note>) {
    this.#name = name;
    this.#wants = wants;
    this.#hooks = hooks;
    void this.#holdLock().then(() => this.#enter());
  }

  get isLeader(): boolean {
    return this.#leader === this.id;
  }

  get wantedByAll(): Set<string> {
    return new Set([this.#wants, ...[...this.#others.values()].map(({ wants }) => wants)].flat());
  }

  /** Whether a note about this event would be of use to anyone else. */
  othersWant(event: string): boolean {
    return [...this.#others.values()].some(({ wants }) => wants.includes(event));
  }

  announce(): void {
    if (!this.isLeader) return;
    this.#post({ kind: 'lead', term: this.#term, state: this.#hooks.state(), knows: [...this.#others.keys()] });
  }

  tell(note: Note): void {
    this.#post({ kind: 'note', note });
  }

  leave(): void {
    this.#post({ kind: 'bye', who: this.id });
    this.#channel?.close();
    this.#channel = this.#leader = undefined;
    this.#leaving.abort();
  }

  #holdLock(): Promise<void> {
    const { signal } = this.#leaving;
    return new Promise<void>((isSettled) => {
      const hold = (): Promise<unknown> | undefined => {
        this.#locks = navigator.locks;
        isSettled();
        return signal.aborted ? undefined : new Promise((release) => signal.addEventListener('abort', release));
      };
      // A page may also be refused its lock, as where it may store nothing. It then answers the roll call.
      (async () => navigator.locks.request(`${this.#name} ${this.id}`, hold))().catch(() => isSettled());
    });
  }

  #enter(): void {
    const { signal } = this.#leaving;
    if (signal.aborted) return;
    this.#channel = new BroadcastChannel(this.#name);
    this.#channel.onmessage = ({ data }) => this.#hear(data);
    this.#post({ kind: 'hello' });
    const greeting = setTimeout(() => this.#leader ?? this.#succeed(), GREETING_MS);
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    signal.addEventListener('abort', () => {
      clearTimeout(greeting);
      clearInterval(ticker);
    });
  }

  #post(content: { kind: Message<State, Note>['kind']; [field: string]: unknown }): void {
    this.#channel?.postMessage({ ...content, from: this.id, wants: this.#wants, holdsLock: !!this.#locks });
  }

  #hear(message: Message<State, Note>): void {
    const { from } = message;
    if (!this.#channel) return;
    if (message.kind === 'bye') return void this.#part(message.who);
    this.#meet(message);
    if (from === this.#leader) this.#leaderSilentTicks = 0;
    if (message.kind === 'note') this.#hooks.heardNote(message.note, from === this.#leader);
    else if (message.kind === 'lead') this.#weigh(from, message.term, message.state);
    else if (message.kind === 'hello' && !this.isLeader) this.#post({ kind: 'here' });
    else if (message.kind !== 'here') this.announce();
    // If its hello did not reach the leader, the stream would never carry this member's events.
    if (message.kind === 'lead' && !message.knows.includes(this.id)) this.#post({ kind: 'here' });
  }

  #meet({ from: id, wants, holdsLock }: Message<State, Note>): void {
    const isNew = !this.#others.has(id);
    const locks = holdsLock ? this.#locks : undefined;
    this.#others.set(id, { wants, isWatched: !!locks, silentTicks: 0 });
    if (!isNew) return;
    const options = { mode: 'shared', signal: this.#leaving.signal } as const;
    locks?.request(`${this.#name} ${id}`, options, () => this.#part(id)).catch(() => {});
    this.#hooks.changed();
  }

  #part(id: string): void {
    if (id === this.id) {
      this.leave();
      this.#hooks.expelled();
      return;
    }
    const member = this.#others.get(id);
    if (!member || !this.#channel) return;
    this.#others.delete(id);
    if (id === this.#leader) this.#leader = undefined;
    if (!this.#leader) this.#succeed();
    this.#hooks.changed();
    this.#hooks.left(id, member.wants);
  }

  /** Of two who lead, the later term wins, and then the older tab. */
  #weigh(claimant: string, term: number, state: State): void {
    const leader = this.#leader;
    if (leader && (term < this.#term || (term === this.#term && claimant > leader))) return void this.announce();
    this.#leader = claimant;
    this.#term = term;
    this.#leaderSilentTicks = 0;
    if (claimant !== leader) this.#hooks.changed();
    this.#hooks.heardState(state);
  }

  /** The oldest leads. If it does not, the ticks find another. */
  #succeed(): void {
    if ([...this.#others.keys()].every((id) => id > this.id)) this.#lead();
  }

  #lead(): void {
    this.#leader = this.id;
    this.#term++;
    this.#hooks.changed();
    this.announce();
  }

  #tick(): void {
    if (this.isLeader) this.#callRoll();
    else if (++this.#leaderSilentTicks >= DEPOSE_AFTER) this.#lead();
    // A hidden leader's timers may run once a minute, but it answers at once.
    else if (this.#leaderSilentTicks >= PING_AFTER) this.#post({ kind: 'ping' });
  }

  #callRoll(): void {
    // A leader that was stuck may not have heard that another has taken over.
    this.announce();
    const unwatched = [...this.#others].filter(([, { isWatched }]) => !isWatched);
    if (this.#locks && unwatched.length === 0) return;
    this.#post({ kind: 'hello' });
    for (const [who, member] of unwatched) {
      if (++member.silentTicks < EXPEL_AFTER) continue;
      this.#post({ kind: 'bye', who });
      this.#part(who);
    }
  }
}
