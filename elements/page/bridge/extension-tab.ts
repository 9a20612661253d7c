import type { Tool } from '../../../core/create-tool.js';
import type { TabReport } from '../../../core/page-wire.js';
import type { Caller } from '../../../core/scopes.js';
import type { Transport } from '../../client/transport.js';
import { CallRunner, type PageCall } from './call-runner.js';
import { newId } from './circle.js';
import { describeTool } from './given-tools.js';
import type { Outbox } from './outbox.js';
import { Reporter, type ReporterHooks } from './reporter.js';

/** An extension's built-ins, or one site's tools. */
export type Offer = Omit<TabReport, 'tab' | 'tools'> & { tools: readonly Tool[] };

export interface TabSurroundings extends Omit<ReporterHooks, 'describe'> {
  readonly transport: Transport;
  readonly outbox: Outbox;
  readonly caller: Caller;
  show?(call: PageCall): void;
  left(): void;
}

/** One offer as the gateway knows it. Its id is never used again, so a restarted extension runs no call twice. */
export class ExtensionTab {
  readonly id = newId();
  readonly runner: CallRunner;
  readonly reporter: Reporter;
  readonly #around: TabSurroundings;
  readonly #running = new Set<string>();
  #offer: Offer;
  #isWithdrawn = false;
  #hasLeft = false;

  constructor(offer: Offer, around: TabSurroundings) {
    const { caller, outbox, transport, accepted, refused } = around;
    this.#offer = offer;
    this.#around = around;
    this.runner = new CallRunner(caller, {
      find: (name) => this.#offer.tools.find((tool) => tool.name === name),
      send: (message) => outbox.send(message),
      show: (call) => this.#note(call),
    });
    const describe = (): TabReport => ({
      ...this.#offer,
      tab: this.id,
      tools: this.#offer.tools.map((tool) => describeTool(tool, caller)),
    });
    this.reporter = new Reporter(transport, { describe, accepted, refused });
  }

  replace(offer: Offer): void {
    this.#offer = offer;
    void this.reporter.report();
  }

  /** Its tools go now, and the tab itself once its running calls have answered. */
  withdraw(): void {
    this.#isWithdrawn = true;
    if (this.#running.size === 0) this.leave();
    else this.replace({ ...this.#offer, tools: [] });
  }

  leave(): void {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    this.reporter.use(undefined);
    this.runner.cancelAll();
    this.#around.outbox.send({ left: this.id });
    this.#around.left();
  }

  #note(call: PageCall): void {
    if (call.status === 'running') this.#running.add(call.id);
    else this.#running.delete(call.id);
    this.#around.show?.(call);
    if (this.#isWithdrawn && this.#running.size === 0) this.leave();
  }
}
