import { randomUUID } from 'node:crypto';
import { eq, lt, sql } from 'drizzle-orm';
import { KeyedMutex } from '../../kernel/keyed-mutex.js';
import { parseJson, stringifyJson } from '../../protocol/json.js';
import type { Keyring } from '../encryption/keyring.js';
import type { PostgresDatabase } from './open.js';
import { parcels } from './schema.js';

/** NOTIFY takes under 8,000 bytes, and sealing adds a third. */
const MAX_LETTER_BYTES = 5800;
const PARCEL_KEPT_MS = 60_000;
const PARCEL_MARK = '@';
const LETTER = ['letters'];

export const EVERYONE = 'toolbay';

export function channelOf(replica: string): string {
  return `toolbay ${replica}`;
}

/**
 * Carries values of any size by NOTIFY, in order. They are sealed, because they can hold users' answers and tools'
 * results, and any role of the database may listen or notify.
 */
export class Post {
  private readonly turns = new KeyedMutex();

  constructor(
    private readonly database: PostgresDatabase,
    private readonly keyring: Keyring,
  ) {}

  /** Resolves once it is committed. */
  send(channel: string, letter: object): Promise<void> {
    const { write, query, now } = this.database;
    const text = stringifyJson(letter);
    const sealed = this.keyring.seal(LETTER, text);
    return this.turns.take(channel, async () => {
      const id = Buffer.byteLength(text) > MAX_LETTER_BYTES ? randomUUID() : undefined;
      if (id)
        await write((db) => db.insert(parcels).values({ id, sealed, expiresAt: sql`${now} + ${PARCEL_KEPT_MS}` }));
      await query('SELECT pg_notify($1, $2)', [channel, id ? PARCEL_MARK + id : sealed]);
    });
  }

  /** Throws when the letter cannot be had. */
  async open(payload: string): Promise<unknown> {
    const isParcel = payload.startsWith(PARCEL_MARK);
    const [parcel] = isParcel
      ? await this.database.read((db) =>
          db
            .select()
            .from(parcels)
            .where(eq(parcels.id, payload.slice(1))),
        )
      : [];
    return parseJson(this.keyring.open(LETTER, parcel?.sealed ?? payload));
  }

  async sweep(): Promise<void> {
    await this.database.write((db) => db.delete(parcels).where(lt(parcels.expiresAt, this.database.now)));
  }
}
