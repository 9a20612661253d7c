import type { JsonObject } from '../../core/json.js';
import type { Caller } from '../../core/scopes.js';
import { requireTool } from '../catalog/switches.js';
import type { ToolEntry, View } from '../catalog/view.js';
import { Approvals, needsApproval } from '../features/approvals/approvals.js';
import type { Instrument } from '../features/monitoring/instrument.js';
import type { CallRecord } from '../features/record/call-record.js';
import { GatewayError, quote } from '../kernel/errors.js';
import { InFlight } from '../kernel/in-flight.js';
import { TickBatch } from '../kernel/tick-batch.js';
import { settlesWithin } from '../kernel/timing.js';
import type { Reply } from '../protocol/messages.js';
import type { Runtime } from '../runtime.js';
import type { OfferedTool } from '../sources/offered-tool.js';
import type { CallContext, Calling, Source } from '../sources/source.js';
import { CallLimits } from './call-limits.js';
import { needsInput, playInputRounds } from './input-rounds.js';

export type ToolReply = Reply & { entry: ToolEntry };

type Target = Pick<Source, 'request'>;

function whyOff(view: View, tool: OfferedTool): string {
  const lock = view.lockOf(tool);
  if (lock !== undefined) return `is locked, so it is switched off. ${lock}`;
  if (tool.context !== undefined) return `is switched off outside the context ${quote(tool.context)}.`;
  return 'is switched off. The user can switch it on in Toolbay.';
}

/** A stored list may be old. And a server lists nothing to a user who has not signed in, whose client may remember its tools. */
async function findNewTool(view: View, name: string, calling: Calling): Promise<ToolEntry> {
  const { sources } = view.inventory;
  await Promise.all(sources.map((source) => source.listAgainFor && view.isOn(source) && source.listAgainFor(name)));
  return requireTool(view, name).catch((error: unknown) => {
    throw sources.flatMap((source) => source.explainMissing?.(name, calling) ?? [])[0] ?? error;
  });
}

/** The one path that every call takes, whoever makes it: resolve, allow, approve, run. */
export class Calls {
  readonly limits: CallLimits;
  readonly approvals: Approvals;
  instruments: readonly Instrument[] = [];
  record?: CallRecord;
  private readonly running = new InFlight<number, CallContext>();
  private readonly turn = new TickBatch();
  private started = 0;
  private whenDrained?: () => void;
  /** When a call last ended. */
  usedAt = Date.now();

  constructor(private readonly runtime: Runtime) {
    this.limits = new CallLimits(runtime);
    this.approvals = new Approvals(runtime);
  }

  get size(): number {
    return this.running.size;
  }

  /** Those who have a call running. */
  get callers(): Caller[] {
    return [...this.running.values()].map(({ caller }) => caller);
  }

  /** The tool of that name, if the caller may call it now. */
  async allow(view: View, name: string, calling: Calling = view): Promise<ToolEntry> {
    const entry = view.findTool(name) ?? (await findNewTool(view, name, calling));
    if (view.isEnabled(entry.item)) return entry;
    throw new GatewayError('tool_disabled', `The tool ${name} ${whyOff(view, entry.item)}`, { fields: { tool: name } });
  }

  /** `params` are those of `tools/call`. Rejects with a `GatewayError` when the call is refused or not answered. */
  callTool(view: View, params: JsonObject & { name: string }, context: CallContext): Promise<ToolReply> {
    let run = (sent: JsonObject): Promise<ToolReply> => this.runTool(view, params.name, sent, context);
    for (const instrument of this.instruments) {
      const inner = run;
      run = (sent) => instrument.aroundCall({ entry: view.findTool(params.name), params: sent }, inner);
    }
    const reply = run(params);
    this.record?.follow(params, context, reply);
    return reply;
  }

  /** Runs a request that has been allowed. `allowAgain` may refuse it after the caller has answered a question. */
  async relay(
    source: Target,
    method: string,
    params: JsonObject,
    context: CallContext,
    tool?: OfferedTool,
    allowAgain?: () => Promise<unknown>,
  ): Promise<Reply> {
    const allowance = this.limits.enter(context.caller.user);
    const number = this.started++;
    this.running.set(number, context);
    try {
      const reply = await source.request(method, params, context, tool);
      if (this.running.size > 1) await this.turn.end();
      if (!needsInput(reply) || context.client?.takesInputRequired) return reply;
      return await playInputRounds(reply, params, context, async (again) => {
        await allowAgain?.();
        return source.request(method, again, context, tool);
      });
    } finally {
      allowance.inFlight--;
      this.running.delete(number);
      this.usedAt = Date.now();
      if (this.running.size === 0) this.whenDrained?.();
    }
  }

  cancelWhere(applies: (caller: Caller) => boolean): void {
    for (const { caller, cancellation } of this.running.values()) if (applies(caller)) cancellation.cancel();
  }

  /** Waits up to `limits.drainMs` for the running calls and those that start until `lastStart`, then cancels the rest. */
  async drain(lastStart: Promise<void>): Promise<void> {
    this.approvals.stop();
    const untilIdle = (): Promise<void> =>
      new Promise((resolve) => {
        this.whenDrained = resolve;
        if (this.running.size === 0) resolve();
      });
    await settlesWithin(lastStart.then(untilIdle), this.runtime.config.limits.drainMs);
    for (const { cancellation } of this.running.values()) cancellation.cancel();
    // Their answers are written in the turns that follow.
    await new Promise(setImmediate);
  }

  private async runTool(view: View, name: string, params: JsonObject, context: CallContext): Promise<ToolReply> {
    const allow = (): Promise<ToolEntry> => this.allow(view, name, context);
    let entry = await allow();
    // The waits are inside `relay`, so that they count against the limits and are cancelled like any running call.
    const findTarget = (): Target =>
      needsApproval(view, entry, context)
        ? this.approvals.guard({ view, entry, params, context, allow })
        : entry.section.source;
    let started: Promise<Target> | undefined;
    const start = async (): Promise<Target> => {
      await entry.section.source.startFor?.(context);
      // The list may have come from the store. What counts is the tool that the process has, now that it runs.
      entry = await allow();
      return findTarget();
    };
    const afterStart: Target['request'] = async (method, sent) => {
      started ??= start();
      return (await started).request(method, { ...sent, name: entry.item.originalName }, context, entry.item);
    };
    const target = entry.section.source.needsStartFor?.(context.caller) ? { request: afterStart } : findTarget();
    const sent = { ...params, name: entry.item.originalName };
    const reply = await this.relay(target, 'tools/call', sent, context, entry.item, allow);
    return { entry, ...reply };
  }
}
