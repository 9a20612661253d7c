import type { GatewayError } from '../client/gateway-error.js';
import type { Failure } from './conversation.js';

/** What the host and its agents fail with. A gateway's refusal keeps its own code. */
export class AgentError extends Error {
  override name = 'AgentError';

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** `code` is for an error that has none of ours, however deep the SDK has wrapped it. */
export function toAgentError(error: unknown, code: string): AgentError {
  for (let at = error, depth = 0; at instanceof Error && depth < 5; at = at.cause, depth++) {
    if (at instanceof AgentError) return at;
    // By name, because a store may come from another bundle, which has its own copy of the class.
    if (at.name === 'GatewayError') return new AgentError((at as GatewayError).code, at.message, { cause: at });
  }
  return new AgentError(code, error instanceof Error ? error.message : String(error), { cause: error });
}

export function failureOf(error: unknown, otherwise: string): Failure {
  const { code, message } = toAgentError(error, otherwise);
  return { code, message };
}
