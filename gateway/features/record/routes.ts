import * as z from 'zod';
import {
  type ActivityCounts,
  type ActivityFilter,
  type ActivityPage,
  CALL_OUTCOMES,
  type RecordedCall,
} from '../../../core/activity-wire.js';
import { MAX_ID_LENGTH } from '../../auth/principal.js';
import { onDisconnect } from '../../http/disconnect.js';
import { type RouteInput, route } from '../../http/route.js';
import type { Runtime } from '../../runtime.js';
import type { FeatureApi } from '../feature.js';
import type { CallRecord } from './call-record.js';
import { EXPORT_FORMATS, exportCalls } from './export.js';
import { readScopeOf } from './read-scope.js';
import { RecordQuery } from './record-query.js';

const DEFAULT_PAGE = 100;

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

const recordedCall = z
  .object({
    id: z.string(),
    at: z.string().describe('When it ended'),
    user: z.string(),
    org: z.string().optional(),
    client: z.string().describe("What the MCP client calls itself, else the token's name, else MCP or REST"),
    token: z.string().optional().describe("The personal token's id"),
    tool: z.string(),
    outcome: z.enum(CALL_OUTCOMES),
    cause: z.string().optional().describe("tool_error, or a problem's code"),
    durationMs: z.number(),
    arguments: z.string().optional().describe('JSON text, with record.arguments; it ends in … if it was cut'),
  })
  .meta({ id: 'RecordedCall' }) satisfies z.ZodType<RecordedCall>;

const outcomeCounts = z.object({ ok: z.number(), failed: z.number(), refused: z.number(), cancelled: z.number() });

const activity = z
  .object({ calls: z.array(recordedCall), next: z.string().optional() })
  .describe('The newest 10,000 calls. With "next" there are more, which /api/activity/export has');

export function createApi(runtime: Pick<Runtime, 'config'>, record: CallRecord): FeatureApi {
  function queryOf({ c, principal, query: asked }: RouteInput<unknown, ActivityFilter>): RecordQuery {
    const query = new RecordQuery(record, runtime.config.record, principal, asked);
    onDisconnect(c, () => query.stop());
    return query;
  }

  const routes = [
    route('GET /activity', {
      operationId: 'listActivity',
      summary: "Recorded calls, newest first: the caller's own, or for an admin those of their org or of all",
      scope: 'call',
      query: filter.extend({
        limit: z
          .string()
          .regex(/^([1-9]\d{0,2}|1000)$/, 'must be a whole number from 1 to 1000')
          .optional()
          .describe(`Up to 1000; ${DEFAULT_PAGE} by default`),
        before: z
          .string()
          .regex(/^[0-9a-z]{27}$/, 'must be the "next" of a page, or the id of a call')
          .optional()
          .describe('The "next" of the page before'),
      }),
      response: z.object({
        calls: z.array(recordedCall),
        next: z.string().optional(),
      }) satisfies z.ZodType<ActivityPage>,
      handle: (input) => queryOf(input).page(Number(input.query.limit ?? DEFAULT_PAGE), input.query.before),
    }),
    route('GET /activity/counts', {
      operationId: 'countActivity',
      summary: 'How many calls had each outcome, in steps of time; over the last day by default',
      scope: 'call',
      query: filter,
      response: z.object({
        steps: z.array(outcomeCounts.extend({ at: z.string() })),
        stepMs: z.number(),
        totals: outcomeCounts,
        lost: z.number().optional().describe('Calls that could not be recorded; for an admin without an org'),
        reach: z.enum(['own', 'org', 'all']),
        recording: z.boolean(),
        keptDays: z.number(),
      }) satisfies z.ZodType<ActivityCounts>,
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
      events: { recorded: z.object({}).describe('Load the newest calls again') },
      async handle({ c, principal, streams }) {
        const scope = readScopeOf(principal);
        const stream = streams.openStanding(c, principal);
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
  return { routes, exported: { activity } };
}
