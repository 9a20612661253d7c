import { type Requester, SHOWS_APPROVAL_META } from '../../../core/approval-wire.js';
import { mustWait } from '../../../core/ask.js';
import type { JsonObject } from '../../../core/json.js';
import type { Principal } from '../../auth/principal.js';
import { needsInput } from '../../calls/input-rounds.js';
import { askStateFor, demandFor } from '../../catalog/asking.js';
import type { ToolEntry, View } from '../../catalog/view.js';
import { MESSAGES_MISSED } from '../../kernel/bus.js';
import { GatewayError } from '../../kernel/errors.js';
import { stringifyJson } from '../../protocol/json.js';
import { objectAt, type Reply } from '../../protocol/messages.js';
import type { Runtime } from '../../runtime.js';
import { userOwner } from '../../sources/owner.js';
import type { CallContext, Source } from '../../sources/source.js';
import { questionFor } from './elicitation.js';
import { Inbox } from './inbox.js';
import { type ApprovalRecord, digestOf, Records } from './records.js';
import { denied, stillPending, unusable } from './refusals.js';
import { APPROVAL_CHANGED } from './topics.js';
import { Wait } from './wait.js';

const MAX_ARGUMENT_BYTES = 1024 * 1024;
const MAX_NAME_LENGTH = 100;
const MAX_DESCRIPTION_LENGTH = 500;

/** A call that has to be approved. */
interface Held {
  readonly view: View;
  readonly entry: ToolEntry;
  readonly params: JsonObject;
  readonly context: CallContext;
  /** The tool of that name now, if it is still on. */
  allow(): Promise<ToolEntry>;
}

function cut(text: unknown, length: number): string | undefined {
  if (typeof text !== 'string' || text === '') return undefined;
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

function requesterOf({ caller, client }: CallContext): Requester {
  const token = cut((caller as Principal).token?.name, MAX_NAME_LENGTH);
  return { via: client ? 'mcp' : 'rest', client: client?.name, token };
}

function showsApproval({ params, context }: Held): boolean {
  return (
    objectAt(params, '_meta')[SHOWS_APPROVAL_META] === true && (context.caller as Principal).scopes.includes('approve')
  );
}

/** What makes two requests the same call: the credential, the tool as it is defined, and the arguments. */
function digestOfCall({ entry: { item }, params, context }: Held, ...more: unknown[]): string {
  const token = (context.caller as Principal).token?.id;
  return digestOf(token, item.group, item.originalName, item.fingerprint, params.arguments ?? {}, ...more);
}

/** A call that comes back for its approval always goes to it: that is what makes a repeat, or a denial, count. */
export function needsApproval(view: View, entry: ToolEntry, { deferral }: CallContext): boolean {
  return deferral?.approval !== undefined || mustWait(askStateFor(view, entry));
}

/** The call path's "approve" step. Only calls that need it come here. */
export class Approvals {
  readonly inbox: Inbox;
  private readonly waits = new Map<string, Wait>();
  private stopped?: GatewayError;

  constructor(private readonly runtime: Runtime) {
    this.inbox = new Inbox(runtime);
    runtime.bus.subscribe(APPROVAL_CHANGED, ({ id, status }) => {
      if (status !== 'pending') this.waits.get(id)?.wake();
    });
    runtime.bus.subscribe(MESSAGES_MISSED, () => {
      for (const wait of this.waits.values()) wait.wake();
    });
  }

  /** The tool's source, behind an approval. Later rounds of the same call go straight through. */
  guard(held: Held): Pick<Source, 'request'> {
    let approving: Promise<{ entry: ToolEntry; context: CallContext }> | undefined;
    return {
      request: async (method, params) => {
        approving ??= this.approve(held);
        const { entry, context } = await approving;
        const reply = await entry.section.source.request(method, params, context, entry.item);
        if (needsInput(reply) && context.client?.takesInputRequired) await this.expectNextRound(held, reply);
        return reply;
      },
    };
  }

  /** Nobody could answer a gateway that is closing, so its waiting calls end at once. */
  stop(): void {
    this.stopped = new GatewayError('unavailable', 'The gateway is shutting down. The call did not run.');
    for (const wait of this.waits.values()) wait.fail(this.stopped);
  }

  private async approve(held: Held): Promise<{ entry: ToolEntry; context: CallContext }> {
    let { context } = held;
    if (context.deferral) await this.redeem(held);
    else if (!(await this.isNextRound(held))) context = await this.wait(held);
    const entry = await this.recheck(held);
    if (context.cancellation.isCancelled) throw new GatewayError('cancelled', 'The call was cancelled.');
    return { entry, context };
  }

  /** The switch may have moved during the wait, and the name may stand for another tool than the user saw. */
  private async recheck({ entry, allow }: Held): Promise<ToolEntry> {
    await this.runtime.bus.caughtUp();
    const now = await allow();
    const { group, originalName, fingerprint } = now.item;
    const { item } = entry;
    if (group === item.group && originalName === item.originalName && fingerprint === item.fingerprint) return now;
    throw unusable(entry.name, 'the tool changed while the call was waiting for approval.');
  }

  private async wait(held: Held): Promise<CallContext> {
    const { runtime } = this;
    const { view, entry, context } = held;
    const { user } = view.caller;
    const url = this.pageFor(context);
    const records = new Records(runtime, user);
    const record = await records.add(this.draft(held, runtime.config.limits.approvalWaitMs));
    const mayAnswer = demandFor(view, entry)?.elicit !== false;
    const wait = new Wait({
      runtime,
      records,
      record,
      context,
      url,
      question: context.client && questionFor(context.client, record, { mayAnswer, url }),
      isPageOpen: async () => showsApproval(held) || this.inbox.isOpen(user),
      recheck: () => this.recheck(held),
    });
    if (this.stopped) wait.fail(this.stopped);
    this.waits.set(record.id, wait);
    const stopWatching = view.watch(() => wait.wake());
    try {
      await wait.run();
      return wait.contextAfter;
    } finally {
      stopWatching();
      this.waits.delete(record.id);
    }
  }

  /** For a caller that does not wait: its first request leaves a record, and a later one claims it. */
  private async redeem(held: Held): Promise<void> {
    const { view, entry, context } = held;
    const records = new Records(this.runtime, view.caller.user);
    const claimant = digestOfCall(held);
    const { approvalKeepMs } = this.runtime.config.limits;
    const id = context.deferral?.approval ?? (await records.add({ ...this.draft(held, approvalKeepMs), claimant })).id;
    const stored = await records.find(id);
    const used = 'its approval has been used, has expired, or never existed.';
    if (!stored) throw unusable(entry.name, used);
    if (stored.record.claimant !== claimant) {
      throw unusable(entry.name, 'its approval is for other arguments, another token, or a tool that has changed.');
    }
    if (stored.record.status === 'pending') throw stillPending(stored.record, this.pageFor(context));
    const isClaimed = await records.claim(stored);
    if (stored.record.status === 'denied') throw denied(entry.name);
    if (!isClaimed) throw unusable(entry.name, used);
  }

  /**
   * A server that needs input ends the request, and its client makes it again with the answers. That is still the call
   * that was approved, so it leaves a pass for one request with the same arguments and the state that the server gave.
   */
  private async expectNextRound(held: Held, { result }: Reply): Promise<void> {
    const { store, config } = this.runtime;
    const key = `round:${digestOfCall(held, result?.requestState)}`;
    const expiresAt = Date.now() + config.limits.approvalKeepMs;
    await store.vault.write(userOwner(held.view.caller.user).key, key, {}, { expiresAt });
  }

  private async isNextRound(held: Held): Promise<boolean> {
    const { requestState, inputResponses } = held.params;
    if (requestState === undefined && inputResponses === undefined) return false;
    const key = `round:${digestOfCall(held, requestState)}`;
    return this.runtime.store.vault.remove(userOwner(held.view.caller.user).key, key);
  }

  private pageFor(context: CallContext): string | undefined {
    const gatewayUrl = context.gatewayUrl?.();
    return this.runtime.config.approvalPage ?? (gatewayUrl && `${gatewayUrl}/`);
  }

  private draft({ view, entry, params, context }: Held, lifeMs: number): Omit<ApprovalRecord, 'id'> {
    const argumentsJson = stringifyJson(params.arguments ?? {});
    if (Buffer.byteLength(argumentsJson) > MAX_ARGUMENT_BYTES) {
      throw new GatewayError('too_large', `${entry.name} asks first, so its arguments may be 1 MiB at most.`);
    }
    const { group, originalName, fingerprint, definition } = entry.item;
    const demand = demandFor(view, entry);
    const createdAt = Date.now();
    return {
      tool: {
        name: entry.name,
        title: cut(definition.title ?? objectAt(definition, 'annotations').title, MAX_NAME_LENGTH),
        description: cut(definition.description, MAX_DESCRIPTION_LENGTH),
        group,
        groupTitle: cut(entry.section.source.describe().title, MAX_NAME_LENGTH),
      },
      originalName,
      fingerprint,
      argumentsJson,
      requester: requesterOf(context),
      reason: demand?.reason,
      offersAlways: demand?.always !== false,
      status: 'pending',
      createdAt,
      expiresAt: createdAt + lifeMs,
    };
  }
}
