import type { Tool } from '../../../core/create-tool.js';
import type { PageEvents, PageMessage } from '../../../core/page-wire.js';
import { removedFromPageMessage, switchedOffMessage, toolChangedMessage } from '../../../core/refusals.js';
import { errorResult } from '../../../core/results.js';
import type { Caller } from '../../../core/scopes.js';
import type { Progress, ToolResult } from '../../../core/wire.js';
import { differsFromApproved } from '../tool-fingerprint.js';

/** The gateway sends a call again only while it waits for the answer, so far fewer than this can come back. */
const IDS_KEPT = 20_000;

/** The current state of a call in this page. */
export interface PageCall {
  readonly id: string;
  readonly name: string;
  readonly title?: string;
  readonly status: 'running' | 'done' | 'failed' | 'cancelled';
  readonly progress?: Progress;
  /** Aborts the tool's signal, and tells the caller that the user stopped it. */
  stop(): void;
}

export interface RunnerHooks {
  find(name: string): Tool | undefined;
  send(message: PageMessage): void;
  show(call: PageCall): void;
}

/** Why the tool is locked, if it is. A gate that throws, or returns anything but text or nothing, locks it. */
export function askGate(tool: Tool, caller: Caller): string | undefined {
  try {
    const reason: unknown = tool.gate?.(caller) ?? undefined;
    if (reason === undefined || (typeof reason === 'string' && reason)) return reason;
  } catch (error) {
    reportError(error);
  }
  return 'It could not be checked whether this tool may be used.';
}

/** Runs the calls to one tab, each once. */
export class CallRunner {
  readonly #caller: Caller;
  readonly #hooks: RunnerHooks;
  readonly #seen = new Set<string>();
  /** What cancels each running call. */
  readonly #running = new Map<string, () => void>();

  constructor(caller: Caller, hooks: RunnerHooks) {
    this.#caller = caller;
    this.#hooks = hooks;
  }

  run(call: PageEvents['call']): void {
    const { id, name, fingerprint } = call;
    const tool = this.#hooks.find(name);
    const lock = tool && askGate(tool, this.#caller);
    if (!tool) this.refuse(id, removedFromPageMessage(name));
    else if (lock) this.refuse(id, switchedOffMessage(name, { locked: lock }));
    // The gateway checked the tool as it was last reported, and the report of a change may be late or refused.
    else if (differsFromApproved(tool, fingerprint)) this.refuse(id, toolChangedMessage(name));
    else if (this.#isNew(id)) void this.#execute(tool, call);
  }

  refuse(id: string, why: string): void {
    if (this.#isNew(id)) this.#hooks.send({ call: id, result: errorResult(why) });
  }

  /** A call that has not come yet never runs. */
  cancel(id: string): void {
    this.#isNew(id);
    this.#running.get(id)?.();
  }

  cancelAll(): void {
    for (const cancel of this.#running.values()) cancel();
  }

  #isNew(id: string): boolean {
    if (this.#seen.has(id) || this.#running.has(id)) return false;
    this.#seen.add(id);
    if (this.#seen.size > IDS_KEPT) for (const old of [...this.#seen].slice(0, IDS_KEPT / 2)) this.#seen.delete(old);
    return true;
  }

  async #execute(tool: Tool, { id, name, arguments: args }: PageEvents['call']): Promise<void> {
    const { send, show } = this.#hooks;
    const controller = new AbortController();
    const end = (status: PageCall['status'], result?: ToolResult): void => {
      if (!this.#running.delete(id)) return;
      if (result) send({ call: id, result });
      if (status === 'cancelled') controller.abort();
      show({ ...call, status });
    };
    const stop = (): void => end('cancelled', errorResult('The user stopped this call in the page.'));
    const call: PageCall = { id, name, title: tool.title ?? tool.annotations?.title, status: 'running', stop };
    const progress = ({ progress: done, total, message }: Progress): void => {
      if (!this.#running.has(id) || !Number.isFinite(done)) return;
      const update = {
        progress: done,
        total: Number.isFinite(total) ? total : undefined,
        message: typeof message === 'string' ? message : undefined,
      };
      send({ call: id, progress: update });
      show({ ...call, progress: update });
    };
    this.#running.set(id, () => end('cancelled'));
    show(call);
    const result = await tool.run(args, { user: this.#caller.user, signal: controller.signal, progress });
    end(result.isError ? 'failed' : 'done', result);
  }
}
