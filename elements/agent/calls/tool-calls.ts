import { errorResult } from '../../../core/results.js';
import { failureOf } from '../agent-error.js';
import { cancelCall, type HostTool, type ToolCall } from '../conversation.js';
import type { Lanes } from '../lanes.js';
import type { Model } from '../model/model.js';
import type { Servers } from '../toolbox.js';
import { clip, type ToolEntry, type TraceLog } from '../trace.js';
import { callGatewayTool } from './gateway-call.js';
import { PageAsking } from './page-asking.js';
import { callPageTool } from './page-call.js';
import { type Calling, RunningCall } from './running-call.js';

/** The one path of every call, whether a model, an app or the page makes it. */
export class ToolCalls {
  readonly #servers: Servers;
  readonly #model: Model;
  readonly #lanes: Lanes;
  readonly #trace: TraceLog;
  readonly #asking: PageAsking;

  constructor(servers: Servers, model: Model, lanes: Lanes, trace: TraceLog) {
    this.#servers = servers;
    this.#model = model;
    this.#lanes = lanes;
    this.#trace = trace;
    this.#asking = new PageAsking(servers.switches.group, servers.gateway?.rest);
  }

  /** Gives the call its result, whatever happens. Never rejects. */
  async run(call: ToolCall, tool: HostTool, calling: Calling): Promise<void> {
    const { name, server } = tool;
    const running = new RunningCall(call, tool, calling);
    const facts = { kind: 'tool', agent: calling.agent, name, server, status: 'running' } as const;
    const end = this.#trace.add<ToolEntry>({ ...facts, arguments: clip(call.arguments) });
    running.update({ status: 'running', startedAt: Date.now() });
    try {
      const { gateway } = this.#servers;
      call.result = await (server === 'gateway' && gateway
        ? callGatewayTool({ gateway, lanes: this.#lanes, model: this.#model }, running)
        : callPageTool(this.#servers, this.#asking, running));
      const failure = running.isDenied ? 'denied' : 'failed';
      call.status = call.result.isError ? failure : 'done';
    } catch (error) {
      const { code, message } = failureOf(error, 'server_error');
      if (calling.signal.aborted) cancelCall(call);
      else Object.assign(call, { result: errorResult(message), status: code === 'denied' ? 'denied' : 'failed' });
    }
    call.durationMs = end({ status: call.status, result: clip(call.result) });
    this.#trace.countCall(name, call.durationMs, call.status === 'failed');
    calling.onChange?.(call);
  }
}
