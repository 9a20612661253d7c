import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { CallStep } from '../../calls/call.js';
import { labelOf, outcomeOfError, outcomeOfReply } from '../../calls/outcome.js';
import type { ToolEntry } from '../../catalog/view.js';
import type { RequestObserver } from '../../http/request-guard.js';
import { routeNameOf } from '../../http/route-name.js';
import { CONFIG_OWNER, EVERYONE } from '../../sources/owner.js';
import type { SourceProvider } from '../../sources/provider.js';
import { RANKS } from '../../sources/ranks.js';

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 30, 120];

/** Only the operator's groups are named: users' are private, and would make an unbounded number of labels. */
function groupLabel(entry: ToolEntry | undefined): string {
  if (!entry) return 'unknown';
  const { id, rank } = entry.section.source;
  return rank <= RANKS.all ? id : 'private';
}

export interface Measured {
  readonly calls: { readonly size: number };
  readonly streams: { readonly size: number };
  readonly servers: SourceProvider;
  /** Calls that could not be recorded. */
  countLost(): number;
}

/** Prometheus metrics. No label names a user. */
export class Metrics {
  private readonly registry = new Registry();
  private readonly requests: Counter<'method' | 'route' | 'status'>;
  private readonly calls: Counter<'group' | 'outcome'>;
  private readonly durations: Histogram<'group'>;

  constructor({ calls, countLost, streams, servers }: Measured) {
    const registers = [this.registry];
    collectDefaultMetrics({ register: this.registry });
    this.requests = new Counter({
      name: 'toolbay_requests_total',
      help: 'Requests to /mcp and the API',
      labelNames: ['method', 'route', 'status'],
      registers,
    });
    this.calls = new Counter({
      name: 'toolbay_calls_total',
      help: 'Tool calls, refused ones too',
      labelNames: ['group', 'outcome'],
      registers,
    });
    this.durations = new Histogram({
      name: 'toolbay_call_duration_seconds',
      help: 'How long answered tool calls took',
      labelNames: ['group'],
      buckets: SECONDS,
      registers,
    });
    const gauge = (name: string, help: string, read: () => number): Gauge =>
      new Gauge({
        name,
        help,
        registers,
        collect() {
          this.set(read());
        },
      });
    gauge('toolbay_calls_in_flight', 'Calls that are running', () => calls.size);
    gauge('toolbay_streams_open', 'Open event and MCP streams', () => streams.size);
    new Counter({
      name: 'toolbay_record_lost_calls_total',
      help: 'Calls that were not recorded',
      registers,
      collect() {
        this.reset();
        this.inc(countLost());
      },
    });
    new Gauge({
      name: 'toolbay_server_up',
      help: '0 while a server that everyone has is connecting or failing',
      labelNames: ['group'],
      registers,
      collect() {
        this.reset();
        for (const server of [CONFIG_OWNER, EVERYONE].flatMap((owner) => servers.sourcesOf(owner))) {
          const { id, status } = server.describe();
          this.set({ group: id }, Number(status !== 'error' && status !== 'connecting'));
        }
      },
    });
  }

  async toResponse(): Promise<Response> {
    return new Response(await this.registry.metrics(), { headers: { 'content-type': this.registry.contentType } });
  }

  readonly observeRequest: RequestObserver = async (c, run) => {
    const response = await run();
    this.requests.inc({ method: c.req.method, route: routeNameOf(c), status: response.status });
    return response;
  };

  readonly observeCall: CallStep = async (call, next) => {
    const { view, toolName } = call;
    if (toolName === undefined) return next(call);
    const group = groupLabel(view.findTool(toolName));
    const startedAt = performance.now();
    try {
      const done = await next(call);
      this.durations.observe({ group }, (performance.now() - startedAt) / 1000);
      this.calls.inc({ group, outcome: labelOf(outcomeOfReply(done)) });
      return done;
    } catch (error) {
      this.calls.inc({ group, outcome: labelOf(outcomeOfError(error)) });
      throw error;
    }
  };
}
