import { APPROVAL_META } from '../../../core/approval-wire.js';
import type { JsonObject } from '../../../core/json.js';
import type { Runtime } from '../../runtime.js';
import { Cancellation, cancelledError } from '../../sources/cancellation.js';
import type { CallContext } from '../../sources/source.js';
import { extendContext } from '../../sources/source.js';
import type { ApprovalRecord, ApprovalStore } from './approval-store.js';
import { elicit } from './elicitation.js';
import { denied, unanswered } from './refusals.js';

/** Progress has to grow, so a wait counts in steps that stay below whatever the tool will report. */
const STEP = 2 ** -20;

export interface WaitOptions {
  readonly runtime: Pick<Runtime, 'config' | 'inBackground'>;
  readonly records: ApprovalStore;
  readonly record: ApprovalRecord;
  readonly context: CallContext;
  /** Where the user answers. */
  readonly url?: string;
  /** For the client, if it can be asked. */
  readonly question?: JsonObject;
  isPageOpen(): Promise<boolean>;
  /** Throws when the call could not run even if it were approved. */
  recheck(): Promise<unknown>;
}

/** One call's wait for its answer. The store holds the answer; the bus only says when to read it. */
export class ApprovalWait {
  /** Ends with the wait, and so withdraws a question that the client still has open. */
  private readonly ended = new Cancellation();
  private reported = 0;
  private isSeen = false;
  private isElicited = false;
  private failure?: unknown;
  private isWoken = false;
  private endPause?: () => void;

  constructor(private readonly options: WaitOptions) {}

  /** The call's context, in which the tool's own progress follows on from the wait's, also if it starts at 0. */
  get contextAfter(): CallContext {
    const { context } = this.options;
    const progress = (update: JsonObject): void =>
      context.progress(update.progress === 0 ? { ...update, progress: ++this.reported * STEP } : update);
    return extendContext(context, { progress });
  }

  wake(): void {
    this.isWoken = true;
    this.endPause?.();
  }

  fail(error: unknown): void {
    this.failure ??= error;
    this.wake();
  }

  /** Resolves once the call is approved, and has claimed its approval. */
  async run(): Promise<void> {
    const { runtime, records, record, context } = this.options;
    context.cancellation.onCancel(() => this.fail(cancelledError()));
    try {
      while (!(await this.checkAnswer())) await this.remind();
      this.report({ message: 'Approved.' });
    } catch (error) {
      runtime.inBackground('Withdrawing an approval', records.withdraw(record.id));
      throw error;
    } finally {
      this.ended.cancel();
    }
  }

  /** A client that times out first never reads where to approve, so a call that nobody sees gives up sooner. */
  private get deadline(): number {
    const { record, runtime } = this.options;
    const unseen = record.createdAt + runtime.config.limits.approvalUnseenMs;
    return this.isSeen ? record.expiresAt : Math.min(record.expiresAt, unseen);
  }

  private async checkAnswer(): Promise<boolean> {
    const { records, record, url, recheck } = this.options;
    this.isWoken = false;
    const stored = this.failure ? undefined : await records.find(record.id);
    if (this.failure) throw this.failure;
    if (!stored) throw unanswered(record.tool.name, url);
    if (stored.record.status === 'denied') throw denied(record.tool.name);
    if (stored.record.status === 'allowed') return records.claim(stored);
    await recheck();
    this.isSeen = (await this.isUserAsked()) || this.isSeen;
    // Claimed, so that the user is never told "allowed" about a call that has given up.
    if (Date.now() >= this.deadline && (await records.claim(stored))) throw unanswered(record.tool.name, url);
    return false;
  }

  /** Whether the user can see the question. The client is asked as soon as no page shows it. */
  private async isUserAsked(): Promise<boolean> {
    const { question, context, isPageOpen } = this.options;
    if (await isPageOpen()) return true;
    if (this.isElicited || !question || !context.client) return false;
    this.isElicited = true;
    this.storeElicited(elicit(context.client, question, this.ended)).catch((error: unknown) => this.fail(error));
    return true;
  }

  /** The client's answer goes through the store too, so that it cannot overrule one that came first. */
  private async storeElicited(asked: ReturnType<typeof elicit>): Promise<void> {
    const { records, record, url } = this.options;
    const answer = await asked;
    if (this.ended.isCancelled || answer === 'sent') return;
    if (answer === 'failed') this.isSeen = false;
    const stored = answer === 'failed' ? undefined : await records.find(record.id);
    if (stored?.record.status !== 'pending' || answer === 'failed') return this.wake();
    if (answer === 'dismissed') {
      if (await records.claim(stored)) this.fail(unanswered(record.tool.name, url));
    } else if (await records.settle(stored, answer)) records.announce({ id: record.id, status: answer });
    this.wake();
  }

  private async remind(): Promise<void> {
    const { runtime, record, url } = this.options;
    if (this.isWoken) return;
    const message = `Waiting for the user to approve ${record.tool.name}${url ? ` at ${url}` : ''}`;
    this.report({ message, _meta: { [APPROVAL_META]: record.id } });
    const ms = Math.min(runtime.config.limits.heartbeatMs, this.deadline - Date.now());
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.endPause = resolve;
      timer = setTimeout(resolve, Math.max(1, ms));
    });
    clearTimeout(timer);
  }

  private report(update: JsonObject): void {
    this.options.context.progress({ progress: ++this.reported * STEP, ...update });
  }
}
