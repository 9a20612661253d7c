import type { PendingApproval } from '../../core/approval-wire.js';
import type { JsonObject } from '../../core/json.js';
import type { Problem, Progress, ToolResult } from '../../core/wire.js';
import { ACCEPT_EVENTS, isEventStream, readEvents } from './event-stream.js';
import { GatewayError, localError } from './gateway-error.js';
import { readJson, type Transport } from './transport.js';

export interface CallOptions {
  /** Aborting cancels the call at its server. */
  signal?: AbortSignal;
  /** While the call waits for the user, its progress names the approval in `approval`. */
  onProgress?: (progress: Progress) => void;
}

export interface SubmitOptions {
  signal?: AbortSignal;
  /** The id of the `pending` that the same call got before. */
  approval?: string;
}

/** A call has either ended, or is waiting for the user. */
export type Submitted<Result> =
  { result: Result; pending?: undefined } | { result?: undefined; pending: PendingApproval };

const callPath = (name: string): string => `tools/${encodeURIComponent(name)}/call`;

export async function submitCall(
  transport: Transport,
  name: string,
  args: JsonObject = {},
  { signal, approval }: SubmitOptions = {},
): Promise<Submitted<ToolResult>> {
  const response = await transport.send(callPath(name), {
    method: 'POST',
    body: { arguments: args, approval },
    headers: { prefer: 'respond-async' },
    signal,
  });
  return response.status === 202
    ? { pending: await readJson<PendingApproval>(response) }
    : { result: await readJson<ToolResult>(response) };
}

/** A tool that ran and failed resolves to a result with `isError`; a call that was refused or lost throws. */
export async function callTool(
  transport: Transport,
  name: string,
  args: JsonObject = {},
  { signal, onProgress }: CallOptions = {},
): Promise<ToolResult> {
  const response = await transport.send(callPath(name), {
    method: 'POST',
    body: { arguments: args },
    headers: onProgress && ACCEPT_EVENTS,
    signal,
  });
  if (!isEventStream(response)) return readJson(response);

  let result: ToolResult | undefined;
  let problem: Problem | undefined;
  let cause: unknown;
  await readEvents(response, (event, data) => {
    if (event === 'progress') onProgress?.(data as Progress);
    else if (event === 'result') result = data as ToolResult;
    else if (event === 'error') problem = data as Problem;
  }).catch((error) => {
    cause = error;
  });
  if (result) return result;
  signal?.throwIfAborted();
  if (problem) throw new GatewayError(problem);
  throw localError(0, 'unreachable', `The connection ended before ${name} answered. It may have run.`, cause);
}
