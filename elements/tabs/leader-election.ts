// The tabs that share a stream find each other and elect a leader over a BroadcastChannel, which every page has.
// Web Locks, which only secure pages have, add one thing: the others know at once when a tab has crashed.
//
// Why not a library, or a lock that the leader holds? A leader whose thread is stuck keeps its lock, and every tab would
// lose the stream with it. That holds for `tab-election` 4, which also needs a secure page, and for `broadcast-channel` 7,
// which is four times this size. Neither tracks the other members, and the leader must know which events they want and
// when one has crashed.
import { newSortableId } from './sortable-id.js';

const TICK_MS = 1000;
/** How long a new member waits for a leader to announce itself. */
const JOIN_WAIT_MS = 150;
// These count ticks, not time, so that a tab whose own timers were delayed does not take the others for dead.
const PING_AFTER_TICKS = 2;
/** Less than the five seconds for which the gateway keeps the tabs of a stream that has ended. */
const TAKE_OVER_AFTER_TICKS = 4;
const EVICT_AFTER_TICKS = 6;

/** Tabs that were opened before an upgrade read these too, so the names cannot change. */
type Message<State, Note> = { from: string; wants: readonly string[]; holdsLock: boolean } & (
  | { kind: 'hello' | 'here' | 'ping' }
  | { kind: 'lead'; term: number; state: State; knows: readonly string[] }
  | { kind: 'bye'; who: string }
  | { kind: 'note'; note: Note }
);

interface Member {
  readonly wants: readonly string[];
  /** Whether the release of its lock shows that it has gone. If not, it has to answer the leader's heartbeat. */
  readonly isWatched: boolean;
  silentTicks: number;
}

export interface ElectionHooks<State, Note> {
  /** The members or the leader changed. */
  onChange(): void;
  /** What this member announces to the others while it leads. */
  getState(): State;
  /** The leader announced its state. */
  onState(state: State): void;
  onBroadcast(note: Note, isFromLeader: boolean): void;
  onMemberLeft(id: string, wants: readonly string[]): void;
  /** The others took this member for dead, and it has left. */
  onEvicted(): void;
}

/** One tab's part in the election of that name. It joins when it is constructed. */
export class LeaderElection<State, Note> {
  readonly id = newSortableId();
  readonly #name: string;
  readonly #wants: readonly string[];
  readonly #hooks: ElectionHooks<State, Note>;
  readonly #others = new Map<string, Member>();
  readonly #leaving = new AbortController();
  #channel?: BroadcastChannel;
  #locks?: LockManager;
  #leader?: string;
  #term = 0;
  #leaderSilentTicks = 0;

  /** `wants` are the names of the events that this member listens to. */
  constructor(name: string, wants: readonly string[], hooks: ElectionHooks<State, Note>) {
    this.#name = name;
    this.#wants = wants;
    this.#hooks = hooks;
    void this.#holdLock().then(() => this.#join());
  }

  get isLeader(): boolean {
    return this.#leader === this.id;
  }

  get wantedByAll(): Set<string> {
    return new Set([this.#wants, ...[...this.#others.values()].map(({ wants }) => wants)].flat());
  }

  /** Whether another member listens to this event. */
  othersWant(event: string): boolean {
    return [...this.#others.values()].some(({ wants }) => wants.includes(event));
  }

  announce(): void {
    if (!this.isLeader) return;
    this.#post({ kind: 'lead', term: this.#term, state: this.#hooks.getState(), knows: [...this.#others.keys()] });
  }

  broadcast(note: Note): void {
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
    return new Promise<void>((resolve) => {
      const hold = (): Promise<unknown> | undefined => {
        this.#locks = navigator.locks;
        resolve();
        return signal.aborted ? undefined : new Promise((release) => signal.addEventListener('abort', release));
      };
      // A page that may store nothing is refused its lock. It then answers the heartbeat.
      (async () => navigator.locks.request(`${this.#name} ${this.id}`, hold))().catch(() => resolve());
    });
  }

  #join(): void {
    const { signal } = this.#leaving;
    if (signal.aborted) return;
    this.#channel = new BroadcastChannel(this.#name);
    this.#channel.onmessage = ({ data }) => this.#handleMessage(data);
    this.#post({ kind: 'hello' });
    const joinWait = setTimeout(() => this.#leader ?? this.#leadIfOldest(), JOIN_WAIT_MS);
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    signal.addEventListener('abort', () => {
      clearTimeout(joinWait);
      clearInterval(ticker);
    });
  }

  #post(content: { kind: Message<State, Note>['kind']; [field: string]: unknown }): void {
    this.#channel?.postMessage({ ...content, from: this.id, wants: this.#wants, holdsLock: !!this.#locks });
  }

  #handleMessage(message: Message<State, Note>): void {
    const { from } = message;
    if (!this.#channel) return;
    if (message.kind === 'bye') return void this.#removeMember(message.who);
    this.#trackMember(message);
    if (from === this.#leader) this.#leaderSilentTicks = 0;
    if (message.kind === 'note') this.#hooks.onBroadcast(message.note, from === this.#leader);
    else if (message.kind === 'lead') this.#handleLeaderClaim(from, message.term, message.state);
    else if (message.kind === 'hello' && !this.isLeader) this.#post({ kind: 'here' });
    else if (message.kind !== 'here') this.announce();
    // If its hello did not reach the leader, the stream would never carry this member's events.
    if (message.kind === 'lead' && !message.knows.includes(this.id)) this.#post({ kind: 'here' });
  }

  #trackMember({ from: id, wants, holdsLock }: Message<State, Note>): void {
    const isNew = !this.#others.has(id);
    const locks = holdsLock ? this.#locks : undefined;
    this.#others.set(id, { wants, isWatched: !!locks, silentTicks: 0 });
    if (!isNew) return;
    const options = { mode: 'shared', signal: this.#leaving.signal } as const;
    locks?.request(`${this.#name} ${id}`, options, () => this.#removeMember(id)).catch(() => {});
    this.#hooks.onChange();
  }

  #removeMember(id: string): void {
    if (id === this.id) {
      this.leave();
      this.#hooks.onEvicted();
      return;
    }
    const member = this.#others.get(id);
    if (!member || !this.#channel) return;
    this.#others.delete(id);
    if (id === this.#leader) this.#leader = undefined;
    if (!this.#leader) this.#leadIfOldest();
    this.#hooks.onChange();
    this.#hooks.onMemberLeft(id, member.wants);
  }

  /** Between two leaders, the later term wins, and then the older tab. */
  #handleLeaderClaim(claimant: string, term: number, state: State): void {
    const leader = this.#leader;
    if (leader && (term < this.#term || (term === this.#term && claimant > leader))) return void this.announce();
    this.#leader = claimant;
    this.#term = term;
    this.#leaderSilentTicks = 0;
    if (claimant !== leader) this.#hooks.onChange();
    this.#hooks.onState(state);
  }

  /** If the oldest member fails to take the lead, another takes over after a few ticks. */
  #leadIfOldest(): void {
    if ([...this.#others.keys()].every((id) => id > this.id)) this.#lead();
  }

  #lead(): void {
    this.#leader = this.id;
    this.#term++;
    this.#hooks.onChange();
    this.announce();
  }

  #tick(): void {
    if (this.isLeader) this.#sendHeartbeat();
    else if (++this.#leaderSilentTicks >= TAKE_OVER_AFTER_TICKS) this.#lead();
    // A hidden leader's timers may run only once a minute, but it answers a ping at once.
    else if (this.#leaderSilentTicks >= PING_AFTER_TICKS) this.#post({ kind: 'ping' });
  }

  #sendHeartbeat(): void {
    // A leader that was stuck may not have heard that another has taken over.
    this.announce();
    const unwatched = [...this.#others].filter(([, { isWatched }]) => !isWatched);
    if (this.#locks && unwatched.length === 0) return;
    this.#post({ kind: 'hello' });
    for (const [who, member] of unwatched) {
      if (++member.silentTicks < EVICT_AFTER_TICKS) continue;
      this.#post({ kind: 'bye', who });
      this.#removeMember(who);
    }
  }
}
