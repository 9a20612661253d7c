import { randomUUID } from 'node:crypto';
import { and, eq, lt } from 'drizzle-orm';
import {
  type Answerer,
  type Bus,
  createLocalBus,
  finishAll,
  MESSAGES_MISSED,
  type Question,
  type Topic,
} from '../../kernel/bus.js';
import { isOutage, messageOf } from '../../kernel/errors.js';
import type { Log } from '../../kernel/log.js';
import type { Keyring } from '../encryption/keyring.js';
import { Confirmations } from './confirmations.js';
import type { PostgresDatabase } from './open.js';
import { channelOf, EVERYONE, Post } from './post.js';
import { Presence } from './presence.js';
import { liveReplicas, type Replica } from './roster.js';
import { replicas } from './schema.js';

type Content =
  { kind: 'topic'; topic: string; payload: unknown } | { kind: 'question'; question: string; asked: unknown };

type Letter = { from: string } & (
  | (Content & { number: number })
  | { kind: 'confirmation'; number: number; answer?: unknown }
  /** A change may have been committed of which nobody was told. */
  | { kind: 'doubt' }
  | { kind: 'goodbye' }
);

/** The bus between replicas, over LISTEN and NOTIFY. presence.ts says why it can be trusted. */
export class PostgresBus implements Bus {
  private readonly id = randomUUID();
  private readonly local = createLocalBus();
  readonly subscribe = this.local.subscribe;
  readonly post: Post;
  private readonly presence: Presence;
  private readonly answerers = new Map<string, (asked: never) => unknown>();
  private readonly unconfirmed = new Map<number, Confirmations>();
  private sent = 0;
  private hasDoubt = false;

  constructor(
    private readonly database: PostgresDatabase,
    keyring: Keyring,
    private readonly log: Log,
    onRoster: (others: readonly Replica[]) => void,
  ) {
    this.post = new Post(database, keyring);
    const sawRoster = (others: readonly Replica[]): void => {
      onRoster(others.filter(({ leaseMs }) => leaseMs > 0));
      void this.clearDoubts(others.filter(({ leaseMs }) => leaseMs <= 0));
    };
    const hooks = { take: this.take.bind(this), catchUp: () => this.hear(MESSAGES_MISSED, {}), sawRoster };
    this.presence = new Presence(database, { id: this.id, keys: keyring.ids }, hooks, log);
    database.onDoubt = () => {
      this.hasDoubt = true;
    };
  }

  get isBehind(): boolean {
    return this.presence.isBehind;
  }

  start(): Promise<void> {
    return this.presence.start();
  }

  caughtUp(): Promise<void> {
    return this.presence.caughtUp();
  }

  async publish<Payload>(topic: Topic<Payload>, payload: Payload): Promise<void> {
    const sending =
      topic === (MESSAGES_MISSED as string) ? undefined : this.broadcast({ kind: 'topic', topic, payload });
    await finishAll([this.local.publish(topic, payload), sending]).catch((error: unknown) => {
      this.hasDoubt ||= isOutage(error);
      throw error;
    });
  }

  ask<Asked, Answer>(question: Question<Asked, Answer>, asked: Asked): Promise<Answer | undefined> {
    return this.broadcast({ kind: 'question', question, asked }) as Promise<Answer | undefined>;
  }

  answer<Asked, Answer>(question: Question<Asked, Answer>, answerer: Answerer<Asked, Answer>): void {
    this.answerers.set(question, answerer);
  }

  /** If the database is away, the others find out when the lease runs out. */
  async close(): Promise<void> {
    const wasBehind = this.isBehind;
    await this.presence.stop();
    if (wasBehind || this.hasDoubt) return;
    try {
      await this.database.write((db) => db.delete(replicas).where(eq(replicas.id, this.id)));
      await this.send(EVERYONE, { kind: 'goodbye', from: this.id });
    } catch (error) {
      if (!isOutage(error)) throw error;
    }
  }

  private send(channel: string, letter: Letter): Promise<void> {
    return this.post.send(channel, letter);
  }

  private async broadcast(content: Content): Promise<unknown> {
    const number = ++this.sent;
    const confirmations = new Confirmations();
    this.unconfirmed.set(number, confirmations);
    try {
      await this.send(EVERYONE, { ...content, from: this.id, number });
      // Read after the sending: a replica that renews its lease later than this has heard the letter first.
      confirmations.expect((await liveReplicas(this.database)).filter(({ id }) => id !== this.id));
      return await confirmations.done;
    } finally {
      this.unconfirmed.delete(number);
    }
  }

  private async take(payload: string, hold: (work: Promise<void>) => void): Promise<void> {
    let letter: Letter;
    try {
      letter = (await this.post.open(payload)) as Letter;
    } catch (error) {
      this.log('warn', 'Could not read a message from another replica', { error: messageOf(error) });
      return this.presence.noteGap();
    }
    if (letter.kind === 'doubt') void this.hear(MESSAGES_MISSED, {});
    else if (letter.kind === 'confirmation') this.unconfirmed.get(letter.number)?.take(letter.from, letter.answer);
    else if (letter.kind === 'goodbye') for (const waiting of this.unconfirmed.values()) waiting.take(letter.from);
    else if (letter.from === this.id) return;
    else if (letter.kind === 'topic') hold(this.confirm(letter));
    else void this.confirm(letter);
  }

  private async confirm(letter: Letter & Content): Promise<void> {
    try {
      const answer = await (letter.kind === 'topic'
        ? this.hear(letter.topic, letter.payload)
        : this.answerers.get(letter.question)?.(letter.asked as never));
      await this.send(channelOf(letter.from), { kind: 'confirmation', from: this.id, number: letter.number, answer });
    } catch (error) {
      this.log('warn', 'Could not answer another replica', { error: messageOf(error) });
    }
  }

  private async hear(topic: string, payload: unknown): Promise<void> {
    try {
      await this.local.publish(topic as Topic<unknown>, payload);
    } catch (error) {
      // Only an outage passes by itself. Staying behind for any other failure would shut everyone out for good.
      if (isOutage(error)) this.presence.noteGap();
      else this.log('error', `Taking in "${topic}" failed`, { error: messageOf(error) });
    }
  }

  /** A replica may have died, or lost the database, between committing a change and telling of it. */
  private async clearDoubts(dead: readonly Replica[]): Promise<void> {
    if (!this.hasDoubt && dead.length === 0) return;
    this.hasDoubt = false;
    const { write, now } = this.database;
    try {
      await this.send(EVERYONE, { kind: 'doubt', from: this.id });
      for (const { id } of dead)
        await write((db) => db.delete(replicas).where(and(eq(replicas.id, id), lt(replicas.expiresAt, now))));
    } catch {
      this.hasDoubt = true;
    }
  }
}
