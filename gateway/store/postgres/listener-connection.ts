import { randomUUID } from 'node:crypto';
import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import type pg from 'pg';
import { Semaphore } from '../../../core/queue.js';
import type { PostgresConnection } from './connection.js';
import { ALL_REPLICAS, channelOf } from './notify-channel.js';
import { LEASE_MS, type Replica } from './replicas.js';
import { replicas } from './schema.js';

const ECHO_PREFIX = '#';

/** The next notification waits for this one's promise. The next renewal of the lease also waits for `waitUntil`'s. */
export type NotificationHandler = (payload: string, waitUntil: (work: Promise<void>) => void) => Promise<void>;

export type ReplicaIdentity = Omit<Replica, 'leaseMs'>;

/** The connection on which a replica listens and renews its lease. After a failure it is replaced, never reused. */
export class ListenerConnection {
  private readonly client: pg.Client;
  private readonly broken = new AbortController();
  private readonly inbox = new Semaphore(1);
  private unfinished: Promise<unknown> = Promise.resolve();
  private awaitedEcho?: { echo: string; resolve(): void };

  constructor(
    private readonly database: PostgresConnection,
    private readonly self: ReplicaIdentity,
    handleNotification: NotificationHandler,
  ) {
    this.client = database.newClient(`toolbay listener ${self.id}`);
    this.client.on('error', (error) => this.destroy(error));
    this.client.on('notification', ({ payload = '' }) => {
      void this.inbox.run(async () => {
        if (!payload.startsWith(ECHO_PREFIX)) await handleNotification(payload, (work) => this.waitUntil(work));
        else if (payload === this.awaitedEcho?.echo) this.awaitedEcho.resolve();
      });
    });
  }

  /** Aborted, with the cause, when the connection fails. */
  get signal(): AbortSignal {
    return this.broken.signal;
  }

  connect(): Promise<void> {
    return this.runOrDestroy(async () => {
      await this.client.connect();
      // A lease need not survive a crash of the database, which breaks every connection anyway.
      await this.client.query(
        `SET synchronous_commit = off; LISTEN "${ALL_REPLICAS}"; LISTEN "${channelOf(this.self.id)}"`,
      );
    });
  }

  /**
   * Renews the lease, and resolves to the other replicas once an echo from the same transaction has come back.
   * Notifications arrive in the order of their commits, so by then all earlier ones have been handled.
   */
  renewLease(): Promise<Replica[]> {
    const { now } = this.database;
    const { id, keys } = this.self;
    const echo = ECHO_PREFIX + randomUUID();
    return this.runOrDestroy(async () => {
      const echoed = new Promise<void>((resolve) => {
        this.awaitedEcho = { echo, resolve };
      });
      const { rows } = await drizzle(this.client).execute<{ id: string; keys: string; lease: string }>(sql`
        WITH renewed AS (
          INSERT INTO ${replicas} (id, keys, expires_at) VALUES (${id}, ${JSON.stringify(keys)}, ${now} + ${LEASE_MS})
          ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at
          RETURNING pg_notify(${channelOf(id)}, ${echo})
        )
        SELECT id, keys, expires_at - ${now} AS lease FROM ${replicas} WHERE id <> ${id}`);
      await echoed;
      await this.unfinished;
      return rows.map((row) => ({ id: row.id, keys: JSON.parse(row.keys), leaseMs: Number(row.lease) }));
    });
  }

  /** Does not wait for the other end, which may be gone. */
  destroy(cause: unknown): void {
    this.broken.abort(cause);
    void this.client.end();
    this.client.connection.stream.destroy();
  }

  private waitUntil(work: Promise<void>): void {
    this.unfinished = this.unfinished.then(() => work);
  }

  /** Destroys the connection if the work fails or takes longer than a lease. */
  private runOrDestroy<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const timer = setTimeout(() => this.destroy(new Error(`No answer within ${LEASE_MS} ms`)), LEASE_MS);
      const settle = (outcome: () => void): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', fail);
        outcome();
      };
      const fail = (): void => settle(() => reject(signal.reason));
      signal.addEventListener('abort', fail);
      work().then(
        (value) => settle(() => resolve(value)),
        (error: unknown) => this.destroy(error),
      );
    });
  }
}
