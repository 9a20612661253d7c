import { VIEW_LIMITS, type ViewInput, type ViewReceipt } from '../../../core/view-wire.js';
import type { GatewayError } from '../../client/gateway-error.js';
import type { Control } from './control.js';

const RETRY_MS = 2000;
/** How long an answered input waits for its patch, which comes on the event stream. */
const PATCH_WAIT_MS = 5000;

export interface Entry {
  input: ViewInput;
  control?: Control;
  /** The text that the control had, when the edit only added keys at its end. */
  typedAfter?: string;
}

interface OutboxOptions {
  send(inputs: ViewInput[]): Promise<ViewReceipt>;
  revision(): number;
  /** Controls may show the session's values again. */
  onSettled(): void;
  onFailure(error: Error | undefined): void;
}

/** Sends a page's inputs in order, one request at a time. */
export class Outbox {
  #queue: Entry[] = [];
  #isSending = false;
  #isClosed = false;
  #isLeft = false;
  #onRevision?: () => void;
  #afterAction = false;
  /** The last failure lost nothing, so it is over once its edits have arrived. */
  #isRetrying = false;
  #hasDroppedAction = false;

  constructor(private readonly options: OutboxOptions) {}

  add(entry: Entry): void {
    const last = this.#queue.at(-1);
    // Keys typed during a request are merged into one edit. Choices are events for the agent, so each is sent.
    if (entry.control && last?.control === entry.control && !entry.input.isChoice) {
      last.input = entry.input;
      if (entry.typedAfter === undefined) last.typedAfter = undefined;
    } else {
      if (entry.control) entry.control.pending++;
      this.#queue.push(entry);
    }
    // An edit and the action that it triggers go in one request.
    queueMicrotask(() => this.#drain());
  }

  /** To be called when the page's copy of the session has moved on. */
  handleRevision(): void {
    this.#onRevision?.();
  }

  /** For a view that has left the page: what waits is sent, but nothing is tried again. */
  leave(): void {
    this.#isLeft = true;
  }

  close(): void {
    this.#isClosed = true;
  }

  async #drain(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#queue.length > 0 && !this.#isClosed) {
      const action = this.#queue.findIndex(({ input }) => input.event);
      const batch = this.#queue.splice(0, Math.min(action + 1 || this.#queue.length, VIEW_LIMITS.inputs));
      for (const entry of batch) this.#rebase(entry);
      const unsent = await this.#send(batch);
      for (const entry of batch) if (entry.control && !unsent.includes(entry)) entry.control.pending--;
      this.#queue.unshift(...unsent);
      this.options.onSettled();
      if (unsent.length === 0) continue;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      if (this.#isLeft) this.close();
    }
    this.#isSending = this.#afterAction = false;
  }

  /** If the user pressed Enter and kept typing before the session emptied the field, keeps only the new keys. */
  #rebase(entry: Entry): void {
    const { control, typedAfter, input } = entry;
    const stored = control?.stored() ?? '';
    if (!this.#afterAction || !control || typedAfter === undefined || stored === typedAfter) return;
    const value = `${stored}${String(input.value).slice(typedAfter.length)}`;
    entry.input = { ...input, value };
    entry.typedAfter = undefined;
    if (control.pending === 1) control.write(value);
  }

  /** Resolves to the edits that are to be sent again. An action is not: it may have been done. */
  async #send(batch: Entry[]): Promise<Entry[]> {
    try {
      const { revision, error } = await this.options.send(batch.map(({ input }) => input));
      const hasAction = batch.some(({ input }) => input.event);
      this.#afterAction ||= hasAction;
      if (error || hasAction || this.#isRetrying) this.options.onFailure(error ? new Error(error) : undefined);
      this.#isRetrying = this.#hasDroppedAction = false;
      await this.#waitForRevision(revision);
      return [];
    } catch (error) {
      this.options.onFailure(error as Error);
      const { status = 0 } = error as GatewayError;
      const isTransient = status === 0 || status === 429 || status >= 500;
      this.#hasDroppedAction ||= [...batch, ...this.#queue].some(({ control }) => !control);
      this.#isRetrying = isTransient && !this.#hasDroppedAction;
      // Actions that were meant to follow these edits would come as a surprise later.
      this.#queue = this.#queue.filter(({ control }) => control);
      return isTransient ? batch.filter(({ control }) => control) : [];
    }
  }

  #waitForRevision(revision: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, PATCH_WAIT_MS);
      this.#onRevision = () => {
        if (this.options.revision() < revision) return;
        clearTimeout(timer);
        resolve();
      };
      this.#onRevision();
    });
  }
}
