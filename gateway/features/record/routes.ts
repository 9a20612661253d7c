import * as z from 'zod';
import {
  type ActivityCounts,
  type ActivityEvents,
  type ActivityFilter,
  type ActivityPage,
  CALL_OUTCOMES,
} from '../../../core/activity-wire.js';
import { MAX_ID_LENGTH } from '../../auth/principal.js';
import { cancellationOf } from '../../http/disconnect.js';
import { type Route, type RouteInput, route, wireType } from '../../http/route.js';
import { DEFAULT_PAGE, pageLimit } from '../../http/schemas.js';
import type { Runtime } from '../../runtime.js';
import type { CallRecord } from './call-record.js';
import { EXPORT_FORMATS, exportCalls } from './export.js';
import { readScopeOf } from './read-scope.js';
import { RecordQuery } from './record-query.js';

const name = z
  .string()
  .max(MAX_ID_LENGTH)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'must have no control characters');
const time = z.iso.datetime({ offset: true, error: 'must be a time such as 2030-01-31T09:00:00Z' });
const filter = z.object({
  user: name.min(1).optional().describe('Exactly this user; only an admin may name another'),
  tool: name.optional().describe("Any part of the tool's name"),
  client: name.optional().describe("Any part of the client's name"),
  outcome: z.enum(CALL_OUTCOMES).optional(),
  since: time.optional().describe('Calls that ended at this time or later'),
  until: time.optional().describe('Calls that ended before this time'),
}) satisfies z.ZodType<ActivityFilter>;

export function createRoutes(runtime: Pick<Runtime, 'config'>, record: CallRecord): Route[] {
  const queryOf = ({ c, principal, query }: RouteInput<unknown, ActivityFilter>): RecordQuery =>
    new RecordQuery(record, runtime.config.record, principal, query, cancellationOf(c));

  return [
    route('GET /activity', {
      operationId: 'listActivity',
      summary: "Recorded calls, newest first: the caller's own, or for an admin those of their org or of all",
      scope: 'call',
      query: filter.extend({
        limit: pageLimit,
        before: z
          .string()
          .regex(/^[0-9a-z]{27}$/, 'must be the "next" of a page, or the id of a call')
          .optional()
          .describe('The "next" of the page before'),
      }),
      response: wireType<ActivityPage>(),
      handle: (input) => queryOf(input).page(Number(input.query.limit ?? DEFAULT_PAGE), input.query.before),
    }),
    route('GET /activity/counts', {
      operationId: 'countActivity',
      summary: 'How many calls had each outcome, in steps of time; over the last day by default',
      scope: 'call',
      query: filter,
      response: wireType<ActivityCounts>(),
      handle: (input) => queryOf(input).counts(),
    }),
    route('GET /activity/export', {
      operationId: 'exportActivity',
      summary: 'All the calls that fit the filter, as CSV or JSON Lines',
      scope: 'call',
      query: filter.extend({ format: z.enum(['csv', 'jsonl']).optional().describe('csv by default') }),
      downloads: Object.values(EXPORT_FORMATS).map(({ type }) => type),
      handle: (input) => exportCalls(queryOf(input), input.query.format ?? 'csv'),
    }),
    route('GET /activity/events', {
      operationId: 'watchActivity',
      summary: 'Tells when calls that the caller may read have been recorded. Open it first, then load',
      scope: 'call',
      events: wireType<ActivityEvents>(),
      async handle({ c, principal, streams }) {
        const scope = readScopeOf(principal);
        const stream = streams.openLongLived(c, principal);
        const watcher = { scope, notify: () => stream.offer('recorded', '{}') };
        const stop = await record.watchers.add(watcher).catch((error: unknown) => {
          stream.close();
          throw error;
        });
        stream.onClose(stop);
        return stream.toResponse();
      },
    }),
  ];
}
