import type { Problem } from '../../core/wire.js';

/** The gateway refused or could not be reached. An abort is not one of these: it throws the signal's reason. */
export class GatewayError extends Error {
  override name = 'GatewayError';
  /** The HTTP status, or 0 when there was no answer. */
  readonly status: number;
  /** The problem's stable code; `unreachable` without an answer, `bad_response` when it was not the gateway's. */
  readonly code: string;
  readonly problem: Problem;

  constructor(problem: Problem, options?: ErrorOptions) {
    super(problem.detail, options);
    this.status = problem.status;
    this.code = problem.code;
    this.problem = problem;
  }
}

/** For failures that the gateway could not describe itself. */
export function localError(status: number, code: string, detail: string, cause?: unknown): GatewayError {
  return new GatewayError({ type: 'about:blank', title: detail, status, code, detail }, { cause });
}
