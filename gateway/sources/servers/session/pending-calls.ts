import type { JsonObject } from '../../../../core/json.js';
import type { GatewayError } from '../../../kernel/errors.js';
import { InFlight } from '../../../kernel/in-flight.js';
import { objectAt, type Reply } from '../../../protocol/messages.js';
import { RELATED_TASK } from '../../../protocol/revisions.js';
import type { CallContext } from '../../source.js';

/** How long a server is assumed to keep working on a call after it was cancelled. */
const ABANDONED_FOR_MS = 60_000;

export interface PendingCall {
  readonly id: number;
  readonly method: string;
  /** Absent when the gateway asks for itself, as for a list. */
  readonly context?: CallContext;
  /** The task that it asks about. */
  readonly taskId?: unknown;
  readonly resolve: (reply: Reply) => void;
  readonly reject: (error: GatewayError) => void;
  timer?: NodeJS.Timeout;
  /** How many of the server's requests the caller has yet to answer. */
  openServerRequests: number;
}

/** The requests that one server has not answered yet. */
export class PendingCalls {
  private readonly byId = new InFlight<unknown, PendingCall>();
  private readonly abandonedUntil = new Map<string, number>();
  private firstUser?: string;
  /** How many of the requests are a caller's. */
  callerCount = 0;
  /** How many users have ever called. It stops at two. */
  usersServed: 0 | 1 | 2 = 0;

  add(call: PendingCall): void {
    this.byId.set(call.id, call);
    if (!call.context) return;
    this.callerCount++;
    const { user } = call.context.caller;
    this.firstUser ??= user;
    if (this.usersServed < 2) this.usersServed = user === this.firstUser ? 1 : 2;
  }

  /** Some servers give a numeric id back as a string. */
  find(id: unknown): PendingCall | undefined {
    return this.byId.get(typeof id === 'string' ? Number(id) : id);
  }

  remove(id: unknown): PendingCall | undefined {
    const call = this.find(id);
    if (call && this.byId.delete(call.id) && call.context) this.callerCount--;
    return call;
  }

  all(): PendingCall[] {
    return [...this.byId.values()];
  }

  noteAbandoned({ context }: PendingCall): void {
    if (!context) return;
    this.forgetOldAbandoned();
    this.abandonedUntil.set(context.caller.user, Date.now() + ABANDONED_FOR_MS);
  }

  /**
   * The call that a server's message belongs to. Where the transport does not say (`via`), that is known only if
   * every call in flight is from one client, and no other user's abandoned call may still be running. A task outlives
   * its call, so a message about one belongs only to a request about that task.
   */
  findRelated(via: number | undefined, params: JsonObject | undefined, mayInfer: boolean): PendingCall | undefined {
    if (via !== undefined) return this.byId.get(via);
    const { taskId } = objectAt(objectAt(params, '_meta'), RELATED_TASK);
    if (taskId !== undefined) return this.all().find((call) => call.context && call.taskId === taskId);
    if (!mayInfer) return undefined;
    let related: PendingCall | undefined;
    for (const call of this.byId.values()) {
      if (!call.context) continue;
      const identity = call.context.client?.identity;
      if (related && (!identity || identity !== related.context?.client?.identity)) return undefined;
      related = call;
    }
    this.forgetOldAbandoned();
    for (const user of this.abandonedUntil.keys()) if (user !== related?.context?.caller.user) return undefined;
    return related;
  }

  private forgetOldAbandoned(): void {
    const now = Date.now();
    for (const [user, until] of this.abandonedUntil) if (until <= now) this.abandonedUntil.delete(user);
  }
}
