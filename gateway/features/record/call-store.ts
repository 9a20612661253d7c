import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { and, count, desc, eq, gte, lt, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { CallOutcome } from '../../../core/activity-wire.js';
import { Semaphore } from '../../../core/queue.js';
import type { Database, Work } from '../../store/database.js';
import { idPrefixOf } from './call-id.js';
import type { CallRow, LossRow, RecordTables } from './schema.js';

/** Times are milliseconds since the epoch. `tool` and `client` match any part of the name, in either case. */
export interface CallFilter {
  user?: string;
  org?: string;
  tool?: string;
  client?: string;
  outcome?: CallOutcome;
  since?: number;
  until?: number;
  /** Only calls whose id sorts before this. */
  before?: string;
}

export interface StepCount {
  step: number;
  outcome: CallOutcome;
  calls: number;
}

/** SQLite blocks the event loop while a statement runs, so no statement here touches more than a few thousand calls. */
export interface CallStore {
  /** Skips ids that are stored already, so a write that may have been committed can be repeated. */
  add(rows: readonly CallRow[]): Promise<void>;
  addLoss(row: LossRow): Promise<void>;
  /** Newest first, in parts that may be empty. */
  read(filter: CallFilter, partSize: number): AsyncGenerator<CallRow[]>;
  /** Counts calls by outcome, in steps of time from `start`. Several parts may add to one step. */
  count(filter: CallFilter, start: number, stepMs: number): AsyncGenerator<StepCount[]>;
  countLost(since: number, until: number): Promise<number>;
  removeBefore(time: number, signal: AbortSignal): Promise<void>;
  keepNewest(calls: number, signal: AbortSignal): Promise<void>;
  removeOf(user: string): Promise<void>;
}

const ROWS_PER_READ = 5000;
const ROWS_PER_DELETE = 1000;
const AFTER_EVERY_ID = '~';

/** The databases know the case of ASCII letters only, so any other part is left to `matchesNames`. */
function contains(column: PgColumn, part = ''): SQL | undefined {
  if (!/^[ -~]+$/.test(part)) return undefined;
  return sql`lower(${column}) like ${`%${part.toLowerCase().replace(/[!%_]/g, '!$&')}%`} escape '!'`;
}

function matchesNames({ tool = '', client = '' }: CallFilter): (row: { tool: string; client: string }) => boolean {
  const [toolPart, clientPart] = [tool.toLowerCase(), client.toLowerCase()];
  return (row) => row.tool.toLowerCase().includes(toolPart) && row.client.toLowerCase().includes(clientPart);
}

export function createCallStore(database: Database<RecordTables>): CallStore {
  const { calls, lostCalls } = database.tables;
  const mutex = new Semaphore(1);
  // However many are reading the record, requests get a turn between any two of their statements.
  const read = <T>(work: Work<T>): Promise<T> => mutex.run(() => yieldToRequests().then(() => database.read(work)));

  function matches({ org, outcome, tool, client }: CallFilter): SQL | undefined {
    const inOrg = org === undefined ? undefined : eq(calls.org, org);
    const hasOutcome = outcome === undefined ? undefined : eq(calls.outcome, outcome);
    return and(inOrg, hasOutcome, contains(calls.tool, tool), contains(calls.client, client));
  }

  function inRange(user: string | undefined, start: string, end: string): SQL | undefined {
    return and(user === undefined ? undefined : eq(calls.user, user), gte(calls.id, start), lt(calls.id, end));
  }

  /** The id of the `n`th newest of these calls, found in an index alone. */
  async function nthNewest(n: number, range: SQL | undefined): Promise<string | undefined> {
    const found = await read((db) =>
      db
        .select({ id: calls.id })
        .from(calls)
        .where(range)
        .orderBy(desc(calls.id))
        .limit(1)
        .offset(n - 1),
    );
    return found[0]?.id;
  }

  /** Splits the filter's user and period into ranges of ids with at most `size` calls each, newest first. */
  async function* rangesOf(filter: CallFilter, size: number): AsyncGenerator<[start: string, end: string]> {
    const { user, since = 0, until, before = AFTER_EVERY_ID } = filter;
    const first = idPrefixOf(since);
    let end: string | undefined = until !== undefined && idPrefixOf(until) < before ? idPrefixOf(until) : before;
    while (end !== undefined) {
      const start: string | undefined = await nthNewest(size, inRange(user, first, end));
      yield [start ?? first, end];
      end = start;
    }
  }

  async function remove(filter: Pick<CallFilter, 'user' | 'before'>, signal?: AbortSignal): Promise<void> {
    for await (const range of rangesOf(filter, ROWS_PER_DELETE)) {
      signal?.throwIfAborted();
      await database.write((db) => db.delete(calls).where(inRange(filter.user, ...range)));
    }
  }

  async function removeBeforeId(before: string, signal: AbortSignal): Promise<void> {
    await remove({ before }, signal);
    await database.write((db) => db.delete(lostCalls).where(lt(lostCalls.id, before)));
  }

  return {
    async add(rows) {
      await database.write((db) => db.insert(calls).select(database.selectRows(calls, rows)).onConflictDoNothing());
    },
    async addLoss(row) {
      await database.write((db) => db.insert(lostCalls).values(row).onConflictDoNothing());
    },
    async *read(filter, partSize) {
      for await (const [start, rangeEnd] of rangesOf(filter, ROWS_PER_READ)) {
        for (let end: string | undefined = rangeEnd; end !== undefined; ) {
          const which = and(inRange(filter.user, start, end), matches(filter));
          const rows: CallRow[] = await read((db) =>
            db.select().from(calls).where(which).orderBy(desc(calls.id)).limit(partSize),
          );
          yield rows.filter(matchesNames(filter));
          end = rows[partSize - 1]?.id;
        }
      }
    },
    async *count(filter, start, stepMs) {
      const fields = {
        // As parameters these would be floats to SQLite, and the division would not round down.
        step: sql`(${calls.endedAt} - ${sql.raw(String(start))}) / ${sql.raw(String(stepMs))}`.mapWith(Number),
        outcome: calls.outcome,
        tool: filter.tool ? calls.tool : sql<string>`''`,
        client: filter.client ? calls.client : sql<string>`''`,
        calls: count(),
      };
      for await (const range of rangesOf(filter, ROWS_PER_READ)) {
        const which = and(inRange(filter.user, ...range), matches(filter));
        const groups = await read((db) => db.select(fields).from(calls).where(which).groupBy(sql`1, 2, 3, 4`));
        yield groups.filter(matchesNames(filter));
      }
    },
    async countLost(since, until) {
      const inPeriod = and(gte(lostCalls.id, idPrefixOf(since)), lt(lostCalls.id, idPrefixOf(until)));
      const total = sql`sum(${lostCalls.count})`.mapWith(Number);
      return (await read((db) => db.select({ total }).from(lostCalls).where(inPeriod)))[0]?.total ?? 0;
    },
    removeBefore: (time, signal) => removeBeforeId(idPrefixOf(time), signal),
    async keepNewest(most, signal) {
      let oldestKept: string | undefined = AFTER_EVERY_ID;
      for (let left = most; left > 0 && oldestKept !== undefined; left -= ROWS_PER_READ) {
        signal.throwIfAborted();
        oldestKept = await nthNewest(Math.min(left, ROWS_PER_READ), lt(calls.id, oldestKept));
      }
      if (oldestKept !== undefined) await removeBeforeId(oldestKept, signal);
    },
    removeOf: (user) => remove({ user }),
  };
}
