import type { ReactiveControllerHost } from 'lit';
import type { ToolDetail } from '../../../core/wire.js';
import type { Client } from '../../client/create-client.js';
import type { ToolCall } from '../tool-call/tool-call.js';
import type { ToolForm } from '../tool-form/tool-form.js';

/** For each tool. Calls that are still running are kept beyond it. */
const KEPT_CALLS = 10;

/** Runs one tool. It owns the form and the cards, so they keep their state while another tool is shown. */
export class ToolRunner {
  readonly form: ToolForm = document.createElement('tool-form');
  /** Newest first. */
  calls: ToolCall[] = [];
  detail?: ToolDetail;
  failure?: Error;
  /** Run was pressed while the arguments did not fit the schema. */
  refused = false;

  readonly #host: ReactiveControllerHost;
  readonly #client: Client;
  readonly #name: string;
  #loadedFor?: unknown;
  #loading?: AbortController;
  #edited = false;

  constructor(host: ReactiveControllerHost, client: Client, name: string) {
    this.#host = host;
    this.#client = client;
    this.#name = name;
    this.form.setAttribute('part', 'form');
    this.form.addEventListener('arguments-change', ({ detail }) => {
      this.#edited = true;
      if (detail.valid) this.refused = false;
      host.requestUpdate();
    });
  }

  get isRunning(): boolean {
    return this.calls.some((call) => call.status === 'running');
  }

  /** Loads the definition, unless it was asked for at this `version` of the catalog. */
  async load(version: unknown): Promise<void> {
    if (version === this.#loadedFor) return;
    this.#loadedFor = version;
    this.#loading?.abort();
    this.#loading = new AbortController();
    const { signal } = this.#loading;
    try {
      const detail = await this.#client.getTool(this.#name, { signal });
      if (signal.aborted) return;
      const typed = this.#edited ? this.form.value : undefined;
      this.detail = detail;
      this.failure = undefined;
      this.form.schema = detail.inputSchema;
      // The schema may change while the user is typing, so put back what they typed.
      if (typed) this.form.value = typed;
    } catch (error) {
      if (!signal.aborted) this.failure = error as Error;
    }
    this.#host.requestUpdate();
  }

  retry(): void {
    this.#loadedFor = this.failure = undefined;
    this.#host.requestUpdate();
  }

  reset(): void {
    this.#edited = this.refused = false;
    this.form.value = undefined;
    this.form.reset();
    this.#host.requestUpdate();
  }

  /** With `anyway`, arguments that do not fit the schema are sent too, to see what the server makes of them. */
  async run(anyway = false): Promise<void> {
    const { form } = this;
    const host = this.#host;
    if (!anyway) this.refused = !form.reportValidity();
    host.requestUpdate();
    if (!form.value || (this.refused && !anyway)) return;

    const call = document.createElement('tool-call');
    const label = this.detail?.title || this.detail?.originalName;
    Object.assign(call, { tool: this.#name, label, arguments: form.value, open: true });
    call.setAttribute('part', 'call');
    const earlier = this.calls;
    this.calls = [call, ...earlier];
    // In the page first, so that its events reach the page's listeners.
    await host.updateComplete;
    const ended = call.run();
    if (call.status === 'idle') this.calls = earlier;
    else {
      for (const old of earlier) old.open = false;
      this.calls = this.calls.filter((kept, index) => index < KEPT_CALLS || kept.status === 'running');
    }
    host.requestUpdate();
    await ended;
  }

  close(): void {
    this.#loading?.abort();
    for (const call of this.calls) call.cancel();
  }
}
