import type { TabReport } from '../../../core/page-wire.js';
import type { GatewayError } from '../../client/gateway-error.js';
import type { Transport } from '../../client/transport.js';
import { isTransient, retryDelay } from '../../tabs/retry-delay.js';

const TIMEOUT_MS = 20_000;

export interface ReporterHooks {
  describe(): TabReport;
  /** `warnings` say what the gateway left out. */
  accepted(warnings: string[]): void;
  refused(error: GatewayError): void;
}

/** Reports one tab to the gateway whenever it changes. One report at a time, so that none overtakes another. */
export class Reporter {
  readonly #transport: Transport;
  readonly #hooks: ReporterHooks;
  #connection?: string;
  #lastAccepted?: string;
  #isDue = false;
  #isBusy = false;
  #failures = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(transport: Transport, hooks: ReporterHooks) {
    this.#transport = transport;
    this.#hooks = hooks;
  }

  /** With no connection, nothing more is reported. */
  setConnection(connection: string | undefined): void {
    this.#connection = connection;
    this.#failures = 0;
    void this.report();
  }

  async report(): Promise<void> {
    clearTimeout(this.#timer);
    this.#isDue = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#isDue && this.#connection) {
      this.#isDue = false;
      await this.#send(this.#connection);
    }
    this.#isBusy = false;
  }

  async #send(connection: string): Promise<void> {
    try {
      const body = this.#hooks.describe();
      const content = connection + JSON.stringify(body);
      if (content === this.#lastAccepted) return;
      this.#lastAccepted = undefined;
      const request = { method: 'PUT', body, signal: AbortSignal.timeout(TIMEOUT_MS) };
      const { warnings } = await this.#transport.json<{ warnings: string[] }>(`pages/${connection}`, request);
      this.#lastAccepted = content;
      this.#failures = 0;
      this.#hooks.accepted(warnings);
    } catch (thrown) {
      if (connection !== this.#connection) return;
      const error = thrown as GatewayError;
      if (isTransient(error) || error.code === 'not_found' || error.code === 'limit_reached') {
        this.#timer = setTimeout(() => this.report(), retryDelay(this.#failures++));
      }
      this.#hooks.refused(error);
    }
  }
}
