import { setImmediate as nextTurn } from 'node:timers/promises';
import { and, desc, eq, gte, inArray, lt, lte, type SQL, sql } from 'drizzle-orm';
import { KeyedMutex } from '../../kernel/keyed-mutex.js';
import {
  type CallLine,
  type CallRow,
  idPrefixOf,
  linesOf,
  SECOND_DIGITS,
  secondOf,
  shardOf,
  withoutUser,
} from '../call-lines.js';
import { type Database, inBatches } from '../database.js';

/** Seconds are since the epoch, and both ends count. `tool` and `client` are any part of the name, in either case. */
export interface LineFilter {
  user?: string;
  org?: string;
  tool?: string;
  client?: string;
  outcome?: string;
  firstSecond?: number;
  lastSecond?: number;
}

/** The record. All but `add` go through it a window of rows at a time, so that nothing else is held up for long. */
export interface CallStore {
  /** Rows that are there already are left, so a write whose end is in doubt can be repeated. */
  add(rows: readonly CallRow[]): Promise<void>;
  /** The newest second first, in parts that may be empty. */
  read(filter: LineFilter): AsyncGenerator<CallLine[]>;
  removeBefore(second: number, signal: AbortSignal): Promise<void>;
  /** Removes the oldest rows, until at most this many calls are left, or the newest row alone. */
  keepNewest(calls: number, signal: AbortSignal): Promise<void>;
  removeOf(user: string): Promise<void>;
}

interface Window {
  readonly rows: SQL | undefined;
  /** The number of calls in them. */
  readonly count: number;
}

const LAST_SECOND = 36 ** SECOND_DIGITS - 2;
const FIRST_WINDOW_ROWS = 64;
const MOST_WINDOW_ROWS = 1000;
const WINDOW_CHARACTERS = 200_000;

const anywhere = (part: string): string => `%${part.replace(/[!%_]/g, '!$&')}%`;

function fitsOf({ org, tool = '', client = '', outcome }: LineFilter): (line: CallLine) => boolean {
  const [toolPart, clientPart] = [tool.toLowerCase(), client.toLowerCase()];
  return (line) =>
    (org ?? line.org) === line.org &&
    (outcome ?? line.outcome) === line.outcome &&
    (toolPart === '' || line.tool.toLowerCase().includes(toolPart)) &&
    (clientPart === '' || line.client.toLowerCase().includes(clientPart));
}

export function createCallStore({ tables: { calls }, read, write, transaction }: Database): CallStore {
  const turns = new KeyedMutex();
  /** However many are reading, requests get a turn between any two of their statements. */
  const gently = <T>(work: () => Promise<T>): Promise<T> => turns.take('', () => nextTurn().then(work));

  /** Passes over rows that cannot have a line that fits. The databases know the case of ASCII letters only. */
  function mayFit({ user, org, outcome, tool, client }: LineFilter): SQL | undefined {
    const fields = [user && `\n${user}\t`, org && `\t${org}\t`, outcome && `\t${outcome}\t`];
    return and(
      ...fields.map((field) => (field ? sql`${calls.lines} like ${anywhere(field)} escape '!'` : undefined)),
      ...[tool, client].map((part) =>
        part && /^[ -~]+$/.test(part)
          ? sql`lower(${calls.lines}) like ${anywhere(part.toLowerCase())} escape '!'`
          : undefined,
      ),
    );
  }

  /** Newest first. Rows differ a thousandfold in size, so each window's size decides how many the next one gets. */
  async function* windowsOf({ user, firstSecond = 0, lastSecond = LAST_SECOND }: LineFilter): AsyncGenerator<Window> {
    const inShard = user === undefined ? undefined : eq(calls.shard, shardOf(user));
    const between = (low: string, high: string): SQL | undefined =>
      and(inShard, gte(calls.id, low), lt(calls.id, high));
    let end = idPrefixOf(lastSecond + 1);
    for (let most = FIRST_WINDOW_ROWS; ; ) {
      const [found] = await gently(() =>
        read((db) => {
          const next = db
            .select({ id: calls.id, size: calls.size, count: calls.count })
            .from(calls)
            .where(between(idPrefixOf(firstSecond), end))
            .orderBy(desc(calls.id))
            .limit(most)
            .as('next');
          const [size, count] = [sql`sum(${next.size})`.mapWith(Number), sql`sum(${next.count})`.mapWith(Number)];
          return db.select({ start: sql<string | null>`min(${next.id})`, size, count }).from(next);
        }),
      );
      if (!found?.start) return;
      if (found.size <= 2 * WINDOW_CHARACTERS || most === 1) {
        yield { rows: between(found.start, end), count: found.count };
        end = found.start;
      }
      most = Math.min(MOST_WINDOW_ROWS, Math.max(1, Math.floor((most * WINDOW_CHARACTERS) / found.size)));
    }
  }

  async function removeUpTo(lastSecond: number, signal: AbortSignal, which?: SQL): Promise<void> {
    for await (const { rows } of windowsOf({ lastSecond })) {
      if (signal.aborted) return;
      await gently(() => write((db) => db.delete(calls).where(and(rows, which))));
    }
  }

  /** False when another erasure changed one of the rows meanwhile, so that it must be done again. */
  async function removeIn({ rows }: Window, user: string): Promise<boolean> {
    const found = await read((db) =>
      db
        .select()
        .from(calls)
        .where(and(rows, mayFit({ user }))),
    );
    const changes = found.map((row) => ({ row, left: withoutUser(row, user) }));
    const emptied = changes.filter(({ left }) => left.count === 0).map(({ row }) => row.id);
    const shared = changes.filter(({ row, left }) => left.count > 0 && left.count < row.count);
    if (emptied.length + shared.length === 0) return true;
    // Rows are locked in the order of their ids, so that replicas which erase together cannot deadlock.
    shared.sort((a, b) => (a.row.id < b.row.id ? -1 : 1));
    for (const ids of inBatches(emptied)) await write((db) => db.delete(calls).where(inArray(calls.id, ids)));
    return transaction(async (db) => {
      let updated = 0;
      for (const { row, left } of shared) {
        const isUnchanged = and(eq(calls.id, row.id), eq(calls.count, row.count));
        updated += (await db.update(calls).set(left).where(isUnchanged).returning({ id: calls.id })).length;
      }
      return updated === shared.length;
    });
  }

  return {
    async add(rows) {
      for (const batch of inBatches(rows)) await write((db) => db.insert(calls).values(batch).onConflictDoNothing());
    },
    async *read(filter) {
      const [fits, opening] = [fitsOf(filter), filter.user === undefined ? '' : `${filter.user}\t`];
      for await (const window of windowsOf(filter)) {
        const which = and(window.rows, mayFit(filter));
        const rows = await gently(() =>
          read((db) =>
            db.select({ id: calls.id, lines: calls.lines }).from(calls).where(which).orderBy(desc(calls.id)),
          ),
        );
        yield rows.flatMap((row) => linesOf(row, opening).filter(fits));
      }
    },
    removeBefore: (second, signal) => removeUpTo(second - 1, signal),
    async keepNewest(most, signal) {
      let kept = 0;
      for await (const window of windowsOf({})) {
        if (signal.aborted) return;
        if (kept + window.count <= most) {
          kept += window.count;
          continue;
        }
        const rows = await read((db) =>
          db.select({ id: calls.id, count: calls.count }).from(calls).where(window.rows).orderBy(desc(calls.id)),
        );
        for (const { id, count } of rows) {
          if (kept > 0 && kept + count > most) return removeUpTo(secondOf(id), signal, lte(calls.id, id));
          kept += count;
        }
      }
    },
    async removeOf(user) {
      for await (const window of windowsOf({ user })) while (!(await gently(() => removeIn(window, user))));
    },
  };
}
