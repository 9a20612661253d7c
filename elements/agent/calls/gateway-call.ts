import { SHOWS_APPROVAL_META } from '../../../core/approval-wire.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Semaphore } from '../../../core/queue.js';
import type { ToolResult } from '../../../core/wire.js';
import { abortable } from '../abortable.js';
import { AgentError } from '../agent-error.js';
import type { ElicitationParams, SamplingParams } from '../consent.js';
import { contextHeaders, type GatewayLink } from '../mcp/gateway-link.js';
import { paramHeaders } from '../mcp/param-headers.js';
import type { Model } from '../model/model.js';
import { toSamplingRequest, toSamplingResult } from '../model/sampling.js';
import { ApprovalWatch } from './approval-watch.js';
import { denial, type RunningCall } from './running-call.js';

const MAX_ROUNDS = 20;
const MAX_QUESTIONS_PER_ROUND = 20;
/** For a server that only wants to be called again. */
const PAUSE_MS = 250;
const META = { 'io.modelcontextprotocol/logLevel': 'info', [SHOWS_APPROVAL_META]: true };

export interface GatewayCallDeps {
  gateway: GatewayLink;
  slots: Pick<Semaphore, 'run'>;
  model: Model;
}

async function sample(model: Model, running: RunningCall, params: SamplingParams): Promise<JsonObject> {
  const request = toSamplingRequest(params);
  const { action } = await running.ask({ kind: 'sampling', params });
  // The protocol has no way to say no to sampling but not to call again.
  if (action !== 'accept') throw denial("The user did not allow the tool's server to use the model.");
  const { signal, agent, onUsage } = running.options;
  return toSamplingResult(await model.answer(request, { signal, agent, onUsage }));
}

async function elicit(running: RunningCall, params: ElicitationParams): Promise<JsonObject> {
  const isLink = params.mode === 'url';
  if (isLink && !/^https?:\/\//i.test(String(params.url))) return { action: 'decline' };
  const { action, content = {} } = await running.ask({ kind: 'elicitation', params });
  return action === 'accept' && !isLink ? { action, content } : { action };
}

function answer(model: Model, running: RunningCall, request: unknown): Promise<JsonObject> | JsonObject {
  const { method, params } = isJsonObject(request) ? request : ({} as JsonObject);
  if (method === 'roots/list') return { roots: [] };
  if (isJsonObject(params)) {
    if (method === 'elicitation/create' && typeof params.message === 'string')
      return elicit(running, params as ElicitationParams);
    if (method === 'sampling/createMessage' && Array.isArray(params.messages))
      return sample(model, running, params as SamplingParams);
  }
  throw new AgentError('unsupported', `The tool's server made a request that this host cannot read (${method}).`);
}

async function send({ gateway, slots }: GatewayCallDeps, running: RunningCall, more: JsonObject): Promise<JsonObject> {
  const { name, inputSchema } = running.tool.definition;
  const params = { name, arguments: running.call.arguments, _meta: META, ...more };
  const headers = { ...contextHeaders(running.options.contexts), ...paramHeaders(inputSchema, params.arguments) };
  const approval = new ApprovalWatch(gateway.rest, running);
  const options = {
    signal: approval.signal,
    headers,
    onProgress: (update: JsonObject) => approval.handleProgress(update),
  };
  try {
    return await slots.run(() => gateway.mcp.request('tools/call', params, options), options.signal);
  } finally {
    approval.end();
  }
}

/** Calls a tool through the gateway, and again with the answers for as long as its server has questions. */
export async function callGatewayTool(deps: GatewayCallDeps, running: RunningCall): Promise<ToolResult> {
  let more: JsonObject = {};
  for (let round = 0; ; round++) {
    const { resultType, inputRequests, requestState, ...result } = await send(deps, running, more);
    if (resultType !== 'input_required') return { content: [], ...result };
    const questions = Object.entries(isJsonObject(inputRequests) ? inputRequests : {});
    if (round === MAX_ROUNDS || questions.length > MAX_QUESTIONS_PER_ROUND) break;
    if (questions.length === 0)
      await abortable(new Promise((resolve) => setTimeout(resolve, PAUSE_MS)), running.options.signal);
    const answers: [string, JsonObject][] = [];
    for (const [key, request] of questions) answers.push([key, await answer(deps.model, running, request)]);
    more = { requestState, inputResponses: Object.fromEntries(answers) };
  }
  throw new AgentError('server_error', "The tool's server asked too many questions, so the call was given up.");
}
