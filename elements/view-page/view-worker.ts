// The shared worker: one connection to a session for all of its tabs, and a copy of the store for those that join.
import { CALLER_HEADER } from '../../core/page-wire.js';
import { ViewState } from '../../core/view-state.js';
import type { Subscription } from '../client/event-stream.js';
import type { GatewayError } from '../client/gateway-error.js';
import { createTransport, type GetToken } from '../client/transport.js';
import { createViewLink } from '../client/view-link.js';
import type { ConnectionKey, FromTab, FromWorker } from './worker-messages.js';

const TOKEN_WAIT_MS = 10_000;

class Tabs {
  readonly #ports = new Set<MessagePort>();
  #subscription?: Subscription;
  #state?: ViewState;
  #failure?: FromWorker;
  #resolveToken?: (token: string | undefined) => void;

  constructor(private readonly key: ConnectionKey) {}

  handleMessage(port: MessagePort, message: FromTab): void {
    if (message.kind === 'token') this.#resolveToken?.(message.token);
    else if (message.kind === 'retry') this.#subscription?.retry();
    else {
      if (message.replaces !== undefined) this.#post({ kind: 'replaced', path: message.replaces });
      this.#ports.add(port);
      void navigator.locks.request(message.lock, () => this.#ports.delete(port));
      if (this.#state) this.#post({ kind: 'snapshot', snapshot: this.#state.snapshot() }, [port]);
      if (this.#failure) this.#post(this.#failure, [port]);
      this.#subscription?.retry();
      this.#subscription ??= this.#connect();
    }
  }

  #post(message: FromWorker, ports: Iterable<MessagePort> = this.#ports): void {
    for (const port of ports) port.postMessage(message);
  }

  /** From the newest tab, whose sign-in is the least likely to have ended. */
  readonly #getToken: GetToken = ({ refresh }) =>
    new Promise((resolve) => {
      this.#resolveToken = resolve;
      setTimeout(resolve, TOKEN_WAIT_MS, undefined);
      this.#post({ kind: 'token', refresh }, [...this.#ports].slice(-1));
    });

  #connect(): Subscription {
    const { gateway, session, caller } = this.key;
    const transport = createTransport({ gateway, getToken: this.#getToken, headers: { [CALLER_HEADER]: caller } });
    return createViewLink(transport, session).watch({
      snapshot: (snapshot) => {
        this.#failure = undefined;
        this.#state = new ViewState(snapshot);
        this.#post({ kind: 'snapshot', snapshot });
      },
      patch: (patch) => {
        this.#state?.apply(patch);
        this.#post({ kind: 'patch', patch });
      },
      error: (error) => {
        const { message, name, status, code } = error as GatewayError;
        this.#failure = { kind: 'error', error: { message, name, status, code } };
        this.#post(this.#failure);
      },
    });
  }
}

const tabs = new Tabs(JSON.parse(self.name));
addEventListener('connect', (event) => {
  for (const port of (event as MessageEvent).ports) port.onmessage = ({ data }) => tabs.handleMessage(port, data);
});
