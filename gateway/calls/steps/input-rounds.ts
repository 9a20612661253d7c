import { randomUUID } from 'node:crypto';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { GatewayError, quote } from '../../kernel/errors.js';
import { pause } from '../../kernel/timing.js';
import { canAnswer } from '../../protocol/capabilities.js';
import { objectAt, type Reply } from '../../protocol/messages.js';
import type { CallContext } from '../../sources/source.js';
import { type CallStep, needsInput } from '../call.js';

const MAX_ROUNDS = 50;
const MAX_QUESTIONS_PER_ROUND = 100;
/** A server that asks for nothing but another try is shedding load. */
const RETRY_PAUSE_MS = 250;

async function ask({ client, cancellation }: CallContext, request: unknown): Promise<JsonObject> {
  const { method, params } = isJsonObject(request) ? request : {};
  const asked = isJsonObject(params) ? params : undefined;
  if (!client || typeof method !== 'string' || !canAnswer(client.capabilities, method, asked)) {
    throw new GatewayError('upstream_error', `The server needs ${quote(method)}, which this client does not support.`);
  }
  // Legacy clients refuse a URL elicitation that has no id, and modern servers give it none.
  const sent = asked?.mode === 'url' ? { elicitationId: randomUUID(), ...asked } : asked;
  const { result, error } = await client.ask(method, sent, cancellation);
  if (error) throw new GatewayError('upstream_error', `The client did not answer ${method}: ${error.message}`);
  return result;
}

/**
 * A modern server asks for input by answering `input_required`, and expects the call again. For a caller that does
 * not know this, the gateway puts the questions to it as requests, and calls again in its place.
 */
export async function playInputRounds(
  first: Reply,
  params: JsonObject,
  context: CallContext,
  send: (params: JsonObject) => Promise<Reply>,
): Promise<Reply> {
  let reply = first;
  for (let round = 0; needsInput(reply); round++) {
    if (round === MAX_ROUNDS)
      throw new GatewayError('upstream_error', `The server asked for input ${MAX_ROUNDS} times.`);
    const questions = Object.entries(objectAt(reply.result, 'inputRequests'));
    if (questions.length > MAX_QUESTIONS_PER_ROUND)
      throw new GatewayError('upstream_error', `The server asked over ${MAX_QUESTIONS_PER_ROUND} questions at once.`);
    if (questions.length === 0) await pause(RETRY_PAUSE_MS);
    const answers = await Promise.all(questions.map(async ([key, request]) => [key, await ask(context, request)]));
    const inputResponses = answers.length > 0 ? Object.fromEntries(answers) : undefined;
    reply = await send({ ...params, inputResponses, requestState: reply.result?.requestState });
  }
  return reply;
}

/** Answers a server's `input_required` for a caller that cannot. The call is allowed again before each round. */
export const inputRounds: CallStep = async (call, next) => {
  const reply = await next(call);
  if (!needsInput(reply) || call.context.client?.takesInputRequired) return reply;
  return playInputRounds(reply, call.params, call.context, async (params) => {
    await call.authorise();
    call.params = params;
    return next(call);
  });
};
