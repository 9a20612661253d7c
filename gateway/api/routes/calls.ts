import * as z from 'zod';
import type { JsonObject } from '../../../core/json.js';
import { GatewayError } from '../../errors.js';
import { onDisconnect } from '../../http/disconnect.js';
import { toGatewayError, toProblem } from '../../http/problem.js';
import { publicUrlOf } from '../../http/public-url.js';
import { stringifyJson } from '../../protocol/json.js';
import { Cancellation } from '../../sources/cancellation.js';
import type { CallContext, Calling } from '../../sources/source.js';
import { type Route, type RouteInput, route } from '../route.js';
import { contextQuery, jsonObject, problem } from '../schemas.js';

const callBody = z.strictObject({ arguments: jsonObject.optional() }).optional();
const progress = z.object({ progress: z.number(), total: z.number().optional(), message: z.string().optional() });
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

async function call(input: CallInput, report: CallContext['progress']): Promise<JsonObject> {
  const { c, calls, view, id, body } = input;
  const cancellation = new Cancellation();
  onDisconnect(c, () => cancellation.cancel());
  const params = { name: id, arguments: body?.arguments ?? {} };
  const reply = await calls.callTool(view, params, { ...callingOf(input), cancellation, progress: report });
  if (reply.result) return reply.result;
  throw new GatewayError('upstream_error', `The server refused the call: ${reply.error.message}`, {
    fields: { error: reply.error },
  });
}

async function streamCall(input: CallInput): Promise<Response> {
  const { c, calls, view, id, streams, runtime } = input;
  // A refusal gets its own status, which a stream could no longer have.
  await calls.allow(view, id, callingOf(input));
  calls.limits.check(view.caller.user);
  const stream = streams.openForCall(c);
  call(input, ({ progressToken: _token, _meta, ...update }) => stream.offer('progress', stringifyJson(update))).then(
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
    response: result,
    events: { progress, result, error: problem },
    handle: (input) =>
      input.c.req.header('accept')?.includes('text/event-stream') ? streamCall(input) : call(input, () => {}),
  }),
];
