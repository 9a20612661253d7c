import type { Tool } from '../../../core/create-tool.js';
import type { TabReport } from '../../../core/page-wire.js';
import type { Caller } from '../../../core/scopes.js';
import type { Transport } from '../../client/transport.js';
import type { Outbox } from '../../tabs/outbox.js';
import { newSortableId } from '../../tabs/sortable-id.js';
import { CallRunner, type PageCall } from './call-runner.js';
import { describeTool } from './given-tools.js';
import { Reporter, type ReporterHooks } from './reporter.js';

/** An extension's built-ins, or one site's tools. */
export type TabContent = Omit<TabReport, 'tab' | 'tools'> & { tools: readonly Tool[] };

export interface TabOptions extends Omit<ReporterHooks, 'describe'> {
  readonly transport: Transport;
  readonly outbox: Outbox;
  readonly caller: Caller;
  show?(call: PageCall): void;
  left(): void;
}

/** What the gateway knows as one tab. Its id is never used again, so a restarted extension runs no call twice. */
export class ExtensionTab {
  readonly id = newSortableId();
  readonly runner: CallRunner;
  readonly reporter: Reporter;
  readonly #options: TabOptions;
  readonly #running = new Set<string>();
  #content: TabContent;
  #isWithdrawn = false;
  #hasLeft = false;

  constructor(content: TabContent, options: TabOptions) {
    const { caller, outbox, transport, accepted, refused } = options;
    this.#content = content;
    this.#options = options;
    this.runner = new CallRunner(caller, {
      find: (name) => this.#content.tools.find((tool) => tool.name === name),
      send: (message) => outbox.send(message),
      show: (call) => this.#handleCallChange(call),
    });
    const describe = (): TabReport => ({
      ...this.#content,
      tab: this.id,
      tools: this.#content.tools.map((tool) => describeTool(tool, caller)),
    });
    this.reporter = new Reporter(transport, { describe, accepted, refused });
  }

  replace(content: TabContent): void {
    this.#content = content;
    void this.reporter.report();
  }

  /** Its tools go now, and the tab itself once its running calls have answered. */
  withdraw(): void {
    this.#isWithdrawn = true;
    if (this.#running.size === 0) this.leave();
    else this.replace({ ...this.#content, tools: [] });
  }

  leave(): void {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    this.reporter.setConnection(undefined);
    this.runner.cancelAll();
    this.#options.outbox.send({ left: this.id });
    this.#options.left();
  }

  #handleCallChange(call: PageCall): void {
    if (call.status === 'running') this.#running.add(call.id);
    else this.#running.delete(call.id);
    this.#options.show?.(call);
    if (this.#isWithdrawn && this.#running.size === 0) this.leave();
  }
}
