import { randomUUID } from 'node:crypto';
import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import type pg from 'pg';
import { KeyedMutex } from '../../kernel/keyed-mutex.js';
import type { PostgresDatabase } from './open.js';
import { channelOf, EVERYONE } from './post.js';
import { LEASE_MS, type Replica } from './roster.js';
import { replicas } from './schema.js';

const ECHO_MARK = '#';

/** Takes a notification. Work that goes on after it has resolved, and that a lease must wait for, goes to `hold`. */
export type Take = (payload: string, hold: (work: Promise<void>) => void) => Promise<void>;

export type Member = Omit<Replica, 'leaseMs'>;

/** One listening connection. Once it has failed it stays failed. */
export class Line {
  private readonly client: pg.Client;
  private readonly broken = new AbortController();
  private readonly inbox = new KeyedMutex();
  private held: Promise<unknown> = Promise.resolve();
  private awaited?: { echo: string; heard(): void };

  constructor(
    private readonly database: PostgresDatabase,
    private readonly self: Member,
    take: Take,
  ) {
    this.client = database.newClient(`toolbay listener ${self.id}`);
    this.client.on('error', (error) => this.cut(error));
    this.client.on('notification', ({ payload = '' }) => {
      void this.inbox.take('', async () => {
        if (!payload.startsWith(ECHO_MARK)) await take(payload, (work) => this.hold(work));
        else if (payload === this.awaited?.echo) this.awaited.heard();
      });
    });
  }

  /** Aborted, with the cause, when the line fails. */
  get signal(): AbortSignal {
    return this.broken.signal;
  }

  connect(): Promise<void> {
    return this.inTime(async () => {
      await this.client.connect();
      // A lease need not survive a crash of the database, which breaks every line anyway.
      await this.client.query(
        `SET synchronous_commit = off; LISTEN "${EVERYONE}"; LISTEN "${channelOf(this.self.id)}"`,
      );
    });
  }

  /**
   * Renews the lease, and resolves to the roster once an echo from the same transaction has come back. Notifications
   * arrive in the order of their commits, so by then all earlier ones have been taken in.
   */
  beat(): Promise<Replica[]> {
    const { now } = this.database;
    const { id, keys } = this.self;
    const echo = ECHO_MARK + randomUUID();
    return this.inTime(async () => {
      const heard = new Promise<void>((resolve) => {
        this.awaited = { echo, heard: resolve };
      });
      const { rows } = await drizzle(this.client).execute<{ id: string; keys: string; lease: string }>(sql`
        WITH renewed AS (
          INSERT INTO ${replicas} (id, keys, expires_at) VALUES (${id}, ${JSON.stringify(keys)}, ${now} + ${LEASE_MS})
          ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at
          RETURNING pg_notify(${channelOf(id)}, ${echo})
        )
        SELECT id, keys, expires_at - ${now} AS lease FROM ${replicas} WHERE id <> ${id}`);
      await heard;
      await this.held;
      return rows.map((row) => ({ id: row.id, keys: JSON.parse(row.keys), leaseMs: Number(row.lease) }));
    });
  }

  /** Does not wait for the other end, which may be gone. */
  cut(cause: unknown): void {
    this.broken.abort(cause);
    void this.client.end();
    this.client.connection.stream.destroy();
  }

  private hold(work: Promise<void>): void {
    this.held = this.held.then(() => work);
  }

  private inTime<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const timer = setTimeout(() => this.cut(new Error(`No answer within ${LEASE_MS} ms`)), LEASE_MS);
      const settle = (outcome: () => void): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', fail);
        outcome();
      };
      const fail = (): void => settle(() => reject(signal.reason));
      signal.addEventListener('abort', fail);
      work().then(
        (value) => settle(() => resolve(value)),
        (error: unknown) => this.cut(error),
      );
    });
  }
}
