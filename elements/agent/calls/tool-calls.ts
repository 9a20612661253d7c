import type { Semaphore } from '../../../core/queue.js';
import { errorResult } from '../../../core/results.js';
import { failureOf } from '../agent-error.js';
import { cancelCall, type HostTool, type ToolCall } from '../conversation.js';
import type { Model } from '../model/model.js';
import type { Servers } from '../servers.js';
import { clip, type ToolEntry, type TraceLog } from '../trace.js';
import { callGatewayTool } from './gateway-call.js';
import { PageApprovals } from './page-approvals.js';
import { callPageTool } from './page-call.js';
import { type CallOptions, RunningCall } from './running-call.js';

/** The one path of every call, whether a model, an app or the page makes it. */
export class ToolCalls {
  readonly #servers: Servers;
  readonly #model: Model;
  readonly #slots: Pick<Semaphore, 'run'>;
  readonly #trace: TraceLog;
  readonly #approvals: PageApprovals;

  constructor(servers: Servers, model: Model, slots: Pick<Semaphore, 'run'>, trace: TraceLog) {
    this.#servers = servers;
    this.#model = model;
    this.#slots = slots;
    this.#trace = trace;
    this.#approvals = new PageApprovals(servers.gateway?.rest);
  }

  /** Gives the call its result, whatever happens. Never rejects. */
  async run(call: ToolCall, tool: HostTool, options: CallOptions): Promise<void> {
    const { name, server } = tool;
    const running = new RunningCall(call, tool, options);
    const facts = { kind: 'tool', agent: options.agent, name, server, status: 'running' } as const;
    const end = this.#trace.add<ToolEntry>({ ...facts, arguments: clip(call.arguments) });
    running.update({ status: 'running', startedAt: Date.now() });
    try {
      const { gateway } = this.#servers;
      call.result = await (server === 'gateway' && gateway
        ? callGatewayTool({ gateway, slots: this.#slots, model: this.#model }, running)
        : callPageTool(this.#servers, this.#approvals, running));
      const failure = running.isDenied ? 'denied' : 'failed';
      call.status = call.result.isError ? failure : 'done';
    } catch (error) {
      const { code, message } = failureOf(error, 'server_error');
      if (options.signal.aborted) cancelCall(call);
      else Object.assign(call, { result: errorResult(message), status: code === 'denied' ? 'denied' : 'failed' });
    }
    call.durationMs = end({ status: call.status, result: clip(call.result) });
    this.#trace.countCall(name, call.durationMs, call.status === 'failed');
    options.onChange?.(call);
  }
}
