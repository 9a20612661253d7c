import type { JsonObject } from '../../../core/json.js';
import { clientNameOf, printable } from '../../calls/client-name.js';
import { MESSAGES_MISSED } from '../../kernel/bus.js';
import { messageOf } from '../../kernel/errors.js';
import { KeyedMutex } from '../../kernel/keyed-mutex.js';
import { stringifyJson } from '../../protocol/json.js';
import type { Reply } from '../../protocol/messages.js';
import type { Runtime } from '../../runtime.js';
import type { CallContext } from '../../sources/source.js';
import { USER_ERASED } from '../../store/topics.js';
import { ArgumentSeals } from './argument-seals.js';
import { CallBuffer } from './call-buffer.js';
import { FairShare } from './fair-share.js';
import { type Ending, endingOf, endingOfFailure } from './outcome.js';
import { Retention } from './retention.js';
import { RowWriter } from './row-writer.js';
import { WRITE_CALLS } from './topics.js';
import { Watchers } from './watchers.js';

const WRITE_AFTER_MS = 1000;
/** The most that `maxNameLength` can be, so no tool's name is cut. */
const MAX_TOOL_NAME_LENGTH = 128;
const MAX_ARGUMENTS_LENGTH = 4000;
/** An erased user's running calls are cancelled, and end well within this time. */
const ERASURE_MEMORY_MS = 60 * 60_000;

type Params = JsonObject & { name: string };
type Origin = Pick<CallContext, 'caller' | 'client'>;

function textOfArguments(args: unknown = {}): string {
  try {
    const text = stringifyJson(args);
    // The copy lets go of the long text, which a slice would keep alive.
    return text.length > MAX_ARGUMENTS_LENGTH ? `${Buffer.from(text.slice(0, MAX_ARGUMENTS_LENGTH - 1))}…` : text;
  } catch {
    // They are nested too deeply to be written out.
    return '…';
  }
}

/** Notes how each call ended, and writes that down within a second. No call waits for it, or fails because of it. */
export class CallRecord {
  readonly seals: ArgumentSeals;
  readonly watchers: Watchers;
  /** Calls that this process could not record. */
  lost = 0;
  private lostAndTold = 0;
  private readonly buffer = new CallBuffer();
  private readonly share = new FairShare();
  private readonly writer: RowWriter;
  private readonly retention: Retention;
  private readonly turns = new KeyedMutex();
  private readonly erasedAt = new Map<string, number>();
  private timer?: NodeJS.Timeout;
  private isHurried = false;
  private isFailing = false;
  private isClosed = false;
  private mayHaveMissedErasure = false;

  constructor(private readonly runtime: Runtime) {
    const { bus, store } = runtime;
    this.seals = new ArgumentSeals(store.vault);
    this.watchers = new Watchers(bus);
    this.retention = new Retention(runtime, this.seals);
    this.writer = new RowWriter(runtime, this.seals, (rows) => {
      for (const { count } of rows) this.retention.noteAdded(count);
      runtime.inBackground('Announcing recorded calls', this.watchers.announce(rows));
    });
    bus.answer(WRITE_CALLS, () => this.write().then(() => undefined));
    bus.subscribe(USER_ERASED, ({ user }) => this.erase(user));
    bus.subscribe(MESSAGES_MISSED, () => {
      this.mayHaveMissedErasure = true;
    });
  }

  /** Records a call that has just begun, once it ends. */
  follow(params: Params, origin: Origin, reply: Promise<Reply>): void {
    const { record } = this.runtime.config;
    if (!record.enabled) return;
    const startedAt = Date.now();
    const args = record.arguments ? textOfArguments(params.arguments) : undefined;
    reply.then(
      (done) => this.note(params.name, origin, endingOf(done), startedAt, args),
      (error: unknown) => this.note(params.name, origin, endingOfFailure(error), startedAt, args),
    );
  }

  /** Resolves once every call that has ended, on any replica that can write, is in the database. */
  async settle(): Promise<void> {
    await Promise.all([this.write(), this.runtime.bus.ask(WRITE_CALLS, {})]);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.retention.stop(), this.write()]);
    const calls = this.buffer.size + this.writer.size + this.lost - this.lostAndTold;
    if (calls > 0) this.runtime.log('error', 'Calls could not be recorded before the gateway stopped', { calls });
  }

  private note(tool: string, origin: Origin, ending: Ending, startedAt: number, args: string | undefined): void {
    const { user, org = '', token } = origin.caller;
    if (this.erasedAt.size > 0 && startedAt <= (this.erasedAt.get(user) ?? 0)) return;
    const now = Date.now();
    const name = printable(tool, MAX_TOOL_NAME_LENGTH);
    const kind = `${user}\t${org}\t${clientNameOf(origin)}\t${token?.id ?? ''}\t${name}\t${ending}`;
    const isFair =
      (!ending.startsWith('refused') || this.share.takesRefusal(user, now)) &&
      (!this.buffer.isDownToReserve || this.share.takesIntoReserve(user));
    if (!isFair || !this.buffer.add(kind, now, Math.max(0, now - startedAt), args)) this.lost++;
    if (this.buffer.isHalfFull && !this.isHurried && !this.isFailing) {
      this.isHurried = true;
      this.writeIn(0);
    } else if (!this.timer) this.writeIn(WRITE_AFTER_MS);
  }

  private writeIn(ms: number): void {
    clearTimeout(this.timer);
    if (!this.isClosed) this.timer = setTimeout(() => this.write(), ms).unref();
  }

  /** Never rejects. The timer stays set while this runs, so that a slow database gets no queue of writes. */
  private write(): Promise<void> {
    return this.turns.take('', async () => {
      const { log } = this.runtime;
      try {
        await this.writeAll();
        this.isFailing = false;
      } catch (error) {
        if (!this.isFailing) log('warn', 'Recorded calls are waiting for the database', { error: messageOf(error) });
        this.isFailing = true;
      }
      clearTimeout(this.timer);
      this.timer = undefined;
      this.isHurried = false;
      if (this.isFailing || this.buffer.size > 0) this.writeIn(WRITE_AFTER_MS);
    });
  }

  private async writeAll(): Promise<void> {
    const { writer } = this;
    // What an outage left comes first. Until it is gone the buffer is not emptied, which bounds both.
    if (writer.size > 0) await this.writeRows();
    this.emptyBuffer();
    const calls = this.lost - this.lostAndTold;
    if (calls > 0) {
      this.runtime.log('error', 'Calls could not be recorded', { calls });
      writer.addLoss(calls);
      this.lostAndTold = this.lost;
    }
    await this.writeRows();
    this.mayHaveMissedErasure &&= this.buffer.size > 0;
  }

  private emptyBuffer(): void {
    this.writer.takeFrom(this.buffer);
    this.share.noteBufferEmptied();
  }

  private async writeRows(): Promise<void> {
    const { bus, config, store } = this.runtime;
    if ((this.mayHaveMissedErasure || bus.isBehind) && !config.local) {
      for (const user of this.writer.users) if (!(await store.users.find(user))) this.writer.forget(user);
    }
    const lost = await this.writer.write();
    this.lost += lost;
  }

  private erase(user: string): Promise<void> {
    const now = Date.now();
    for (const [other, at] of this.erasedAt) if (now - at > ERASURE_MEMORY_MS) this.erasedAt.delete(other);
    this.erasedAt.set(user, now);
    return this.turns.take('', async () => {
      this.emptyBuffer();
      this.writer.forget(user);
      // A write may have come between the erasure and the news of it.
      await this.runtime.store.calls.removeOf(user);
    });
  }
}
