import * as z from 'zod';
import { APPROVAL_META, type PendingApproval } from '../../../core/approval-wire.js';
import type { JsonObject } from '../../../core/json.js';
import { publicUrlOf } from '../../auth/public-url.js';
import { onDisconnect } from '../../http/disconnect.js';
import { toGatewayError, toProblem } from '../../http/problem.js';
import { json, type Route, type RouteInput, route } from '../../http/route.js';
import { contextQuery, jsonObject, problem } from '../../http/schemas.js';
import { GatewayError } from '../../kernel/errors.js';
import { stringifyJson } from '../../protocol/json.js';
import { objectAt } from '../../protocol/messages.js';
import { Cancellation } from '../../sources/cancellation.js';
import type { CallContext, Calling } from '../../sources/source.js';

/** One of a list of preferences, in any case (RFC 7240). */
const RESPOND_ASYNC = /(?:^|,)\s*respond-async\s*(?:[,;]|$)/i;

const callBody = z
  .strictObject({
    arguments: jsonObject.optional(),
    approval: z.string().max(100).optional().describe('The id from a 202, when making the same call again'),
  })
  .optional();
const progress = z.object({
  progress: z.number(),
  total: z.number().optional(),
  message: z.string().optional(),
  approval: z.string().optional().describe('The id of the approval that the call is waiting for'),
});
const pending = z
  .object({
    id: z.string(),
    status: z.literal('pending'),
    expiresAt: z.string(),
    url: z.string().optional().describe('Where the user answers'),
  })
  .meta({ id: 'PendingApproval' }) satisfies z.ZodType<PendingApproval>;
const result = z
  .looseObject({
    content: z.array(z.looseObject({ type: z.string() })),
    structuredContent: z.unknown().optional(),
    isError: z.boolean().optional(),
  })
  .meta({ id: 'ToolResult' });

type CallInput = RouteInput<z.infer<typeof callBody>, unknown>;

function callingOf({ c, view, runtime }: CallInput): Calling {
  return { caller: view.caller, gatewayUrl: () => publicUrlOf(c, runtime.config) };
}

async function call(
  input: CallInput,
  report: CallContext['progress'],
  deferral?: CallContext['deferral'],
): Promise<JsonObject> {
  const { c, calls, view, id, body } = input;
  const cancellation = new Cancellation();
  onDisconnect(c, () => cancellation.cancel());
  const params = { name: id, arguments: body?.arguments ?? {} };
  const reply = await calls.callTool(view, params, { ...callingOf(input), cancellation, progress: report, deferral });
  if (reply.result) return reply.result;
  throw new GatewayError('upstream_error', `The server refused the call: ${reply.error.message}`, {
    fields: { error: reply.error },
  });
}

function toProgress({ progressToken: _token, _meta, ...update }: JsonObject): JsonObject {
  return { ...update, approval: objectAt({ _meta }, '_meta')[APPROVAL_META] };
}

/** It is never a stream, which could no longer be a 202. */
function callWithoutWaiting(input: CallInput): Promise<unknown> {
  return call(input, () => {}, { approval: input.body?.approval }).catch((error: unknown) => {
    if (!(error instanceof GatewayError) || error.code !== 'approval_pending') throw error;
    return json(error.extras.fields, 202, { 'preference-applied': 'respond-async', 'retry-after': '2' });
  });
}

async function streamCall(input: CallInput): Promise<Response> {
  const { c, calls, view, id, streams, runtime } = input;
  // A refusal gets its own status, which a stream could no longer have.
  const checking = calls.allow(view, id, callingOf(input)).then(() => calls.limits.check(view.caller.user));
  await checking.catch((error: unknown) => {
    input.record.noteRefusal({ name: id, arguments: input.body?.arguments }, view, error);
    throw error;
  });
  const stream = streams.openForCall(c);
  call(input, (update) => stream.offer('progress', stringifyJson(toProgress(update)))).then(
    (value) => stream.end('result', stringifyJson(value)),
    (error: unknown) => stream.end('error', stringifyJson(toProblem(toGatewayError(error, runtime.log)))),
  );
  return stream.toResponse();
}

export const CALL_ROUTES: Route[] = [
  route({
    method: 'post',
    path: '/tools/{name}/call',
    operationId: 'callTool',
    summary: 'Calls a tool. Disconnecting cancels the call',
    scope: 'call',
    query: contextQuery,
    body: callBody,
    headers: { Prefer: '"respond-async": a call that needs approval is answered with 202 instead of waiting' },
    response: result,
    accepted: pending,
    events: { progress, result, error: problem },
    handle(input) {
      const { c, body } = input;
      if (body?.approval !== undefined || RESPOND_ASYNC.test(c.req.header('prefer') ?? ''))
        return callWithoutWaiting(input);
      return c.req.header('accept')?.includes('text/event-stream') ? streamCall(input) : call(input, () => {});
    },
  }),
];
