// A replica trusts its caches for one lease from the sending of its last beat that came back. A publisher waits for
// each replica's confirmation, or for the end of that replica's lease. So once a change is acknowledged, every replica
// either has it or knows itself to be behind, and a call costs no query.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage, messageOf } from '../../kernel/errors.js';
import type { Log } from '../../kernel/log.js';
import { driverErrorOf, unavailable } from '../failures.js';
import { translate } from './failures.js';
import { Line, type Member, type Take } from './line.js';
import type { PostgresDatabase } from './open.js';
import { LEASE_MS, type Replica } from './roster.js';

const BEAT_MS = 1000;
const RECONNECT_MS = 250;
/** For clocks that run at slightly different rates. */
const MARGIN_MS = 250;
const LONGEST_HOLD_MS = 2000;

export interface PresenceHooks {
  /** Never rejects. */
  take: Take;
  /** Reads every cache again. Never rejects: it notes a new gap instead. */
  catchUp(): Promise<void>;
  /** After each beat, with the other replicas, dead ones too. */
  sawRoster(others: readonly Replica[]): void;
}

/** Keeps a replica listening, and knows whether it may have missed something. */
export class Presence {
  private line?: Line;
  /** On both clocks: the steady one stands still while the machine sleeps, and the other can be set back. */
  private sureUntil = { steady: 0, wall: 0 };
  /** Counts the times that something may have been missed, and how many of them have been made good. */
  private gaps = 0;
  private gapsClosed = 0;
  private isCatchingUp = false;
  private failure?: unknown;
  private isStopped = false;
  private running?: Promise<void>;
  private readonly events = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly database: PostgresDatabase,
    private readonly self: Member,
    private readonly hooks: PresenceHooks,
    private readonly log: Log,
  ) {}

  get isBehind(): boolean {
    const { steady, wall } = this.sureUntil;
    return this.gapsClosed < this.gaps || performance.now() > steady || Date.now() > wall;
  }

  async start(): Promise<void> {
    await this.beat(await this.connect());
    this.running = this.run();
  }

  async caughtUp(): Promise<void> {
    if (!this.isBehind) return;
    await once(this.events, 'current', { signal: AbortSignal.timeout(LONGEST_HOLD_MS) }).catch(() => {
      throw isOutage(this.failure) ? this.failure : unavailable('behind');
    });
  }

  /** Something was heard but could not be taken in. */
  noteGap(): void {
    this.gaps++;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.line?.cut(new Error('Stopped'));
    await this.running;
  }

  private async connect(): Promise<Line> {
    const line = new Line(this.database, this.self, this.hooks.take);
    this.line = line;
    line.signal.addEventListener('abort', () => {
      this.sureUntil = { steady: 0, wall: 0 };
    });
    await line.connect();
    return line;
  }

  private async run(): Promise<void> {
    for (let line = this.line; !this.isStopped; ) {
      try {
        if (line) await sleep(BEAT_MS, undefined, { signal: line.signal });
        else {
          line = await this.connect();
          // Only now: a catching up that began before it listened again would leave a hole.
          this.noteGap();
        }
        await this.beat(line);
      } catch {
        line = undefined;
        if (this.isStopped) return;
        this.noteFailure(this.line?.signal.reason);
        await sleep(RECONNECT_MS);
      }
    }
  }

  private noteFailure(cause: unknown): void {
    if (this.failure === undefined) {
      this.log('error', 'Lost the database. Requests are refused until it is back.', {
        error: messageOf(driverErrorOf(cause)),
      });
    }
    this.failure = translate(cause);
  }

  private async beat(line: Line): Promise<void> {
    const until = { steady: performance.now() + LEASE_MS - MARGIN_MS, wall: Date.now() + LEASE_MS - MARGIN_MS };
    const others = await line.beat();
    line.signal.throwIfAborted();
    this.sureUntil = until;
    this.hooks.sawRoster(others);
    if (this.gapsClosed < this.gaps) void this.catchUp();
    this.announceIfCurrent();
  }

  private async catchUp(): Promise<void> {
    if (this.isCatchingUp) return;
    this.isCatchingUp = true;
    const { gaps } = this;
    await this.hooks.catchUp();
    this.gapsClosed = gaps;
    this.isCatchingUp = false;
    this.announceIfCurrent();
  }

  private announceIfCurrent(): void {
    if (this.isBehind) return;
    if (this.failure !== undefined) this.log('info', 'The database is back, and this replica has caught up.');
    this.failure = undefined;
    this.events.emit('current');
  }
}
