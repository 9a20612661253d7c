import { APPROVAL_META, type Decision } from '../../../core/approval-wire.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { deniedMessage } from '../../../core/refusals.js';
import type { CallerInfo } from '../../../core/wire.js';
import type { GatewayError } from '../../client/gateway-error.js';
import type { Transport } from '../../client/transport.js';
import { denial, type RunningCall } from './running-call.js';

/** The approval was answered elsewhere. The call's own result will show how. */
const ALREADY_ANSWERED = [404, 409];

/** Puts the approval that one request waits for to the user, and gives the gateway their answer. */
export class ApprovalWatch {
  /** For the request. It aborts with the call, and when the user's answer cannot be delivered. */
  readonly signal: AbortSignal;
  readonly #gateway: Transport;
  readonly #running: RunningCall;
  readonly #failure = new AbortController();
  #waiting?: AbortController;

  constructor(gateway: Transport, running: RunningCall) {
    this.#gateway = gateway;
    this.#running = running;
    this.signal = AbortSignal.any([running.options.signal, this.#failure.signal]);
  }

  /** Takes the params of each progress notification. */
  handleProgress(update: JsonObject): void {
    const id = isJsonObject(update._meta) ? update._meta[APPROVAL_META] : undefined;
    if (typeof id === 'string') {
      if (!this.#waiting) this.#begin(id);
    } else if (this.#waiting) {
      this.end();
      this.#running.update({ status: 'running' });
    } else this.#running.handleProgress(update);
  }

  end(): void {
    this.#waiting?.abort();
    this.#waiting = undefined;
  }

  #begin(id: string): void {
    this.#waiting = new AbortController();
    const { signal } = this.#waiting;
    this.#running.update({ status: 'waiting' });
    this.#ask(id, signal).catch((error: unknown) => signal.aborted || this.#failure.abort(error));
  }

  async #ask(approval: string, signal: AbortSignal): Promise<void> {
    // A user who may not answer here is asked by the gateway, as any MCP client's is.
    if (!(await this.#gateway.json<CallerInfo>('me', { signal })).scopes.includes('approve')) return;
    const { action, always } = await this.#running.ask({ kind: 'approval', approval }, signal);
    const decision: Decision = action !== 'accept' ? 'deny' : always ? 'always' : 'once';
    this.#running.isDenied = decision === 'deny';
    await this.#gateway
      .send(`approvals/${encodeURIComponent(approval)}`, { method: 'POST', body: { decision } })
      .catch((error: GatewayError) => {
        if (ALREADY_ANSWERED.includes(error.status)) return;
        throw decision === 'deny' ? denial(deniedMessage(this.#running.call.name)) : error;
      });
  }
}
