import { type BackupLine, defineTables, type Row } from '../../store/table-set.js';
import { base36 } from './call-id.js';
import { createCallStore } from './call-store.js';
import { defineRecordSchema } from './schema.js';

/**
 * Format 1 kept a second's calls in one row, as lines of fields with tabs between them. A line's `timings` has the
 * millisecond and the duration of each of its calls. The migration 0001 does the same as this for a database.
 */
function unpackFormat1({ id, lines }: Row): BackupLine[] | undefined {
  if (typeof id !== 'string' || typeof lines !== 'string') return undefined;
  const secondAt = Number.parseInt(id.slice(0, 7), 36) * 1000;
  return lines.split('\n').flatMap((line, lineNumber): BackupLine[] => {
    if (line === '') return [];
    const [user, org, client, token, tool, outcome, cause, timings = '', sealed] = line.split('\t');
    const idOf = (ms: number, index: number): string =>
      id.slice(0, 7) + base36(ms, 2) + id.slice(7) + base36(lineNumber, 2) + base36(index, 2);
    if (outcome === 'lost') return [['lost_calls', { id: idOf(0, 0), noted_at: secondAt, count: Number(timings) }]];
    return [...timings.matchAll(/(\d{1,3}),(\d+)/g)].map(([, ms, duration], index) => [
      'calls',
      {
        id: idOf(Number(ms), index),
        ended_at: secondAt + Number(ms),
        user_id: user,
        org: org || null,
        client,
        token_id: token || null,
        tool,
        group_id: null,
        outcome,
        cause: cause || null,
        duration_ms: Number(duration),
        sealed_arguments: sealed || null,
      },
    ]);
  });
}

/** What is too old depends on the config, so retention.ts removes it, and not a `sweep`. */
export const RECORD_TABLES = defineTables(defineRecordSchema, {
  calls: {
    backup: {
      pageSize: 1000,
      upgrade: (columns, format) => (format === 1 ? unpackFormat1(columns) : [['calls', columns]]),
    },
    eraseUser: { beforeTransaction: (database, user) => createCallStore(database).removeOf(user) },
  },
  lostCalls: { backup: true, eraseUser: 'holds no user data' },
});
