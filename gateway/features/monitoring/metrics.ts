import type { Context } from 'hono';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { JsonObject } from '../../../core/json.js';
import { routeNameOf } from '../../http/route-name.js';
import type { Reply } from '../../protocol/messages.js';
import type { Services } from '../../services.js';
import { CONFIG_OWNER, EVERYONE } from '../../sources/owner.js';
import { RANKS } from '../../sources/ranks.js';
import { type CallInfo, type Instrument, outcomeOf, outcomeOfFailure } from './instrument.js';

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 30, 120];

/** Only the operator's groups are named: a user's are private, and there is no end to them. */
function groupLabel({ entry }: CallInfo): string {
  if (!entry) return 'unknown';
  const { id, rank } = entry.section.source;
  return rank <= RANKS.all ? id : 'private';
}

/** Prometheus metrics. No label names a user. */
export class Metrics implements Instrument {
  private readonly registry = new Registry();
  private readonly requests: Counter<'method' | 'route' | 'status'>;
  private readonly calls: Counter<'group' | 'outcome'>;
  private readonly durations: Histogram<'group'>;

  constructor({ calls, record, streams, catalog }: Services) {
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
        this.inc(record.lost);
      },
    });
    new Gauge({
      name: 'toolbay_server_up',
      help: '0 while a server that everyone has is connecting or failing',
      labelNames: ['group'],
      registers,
      collect() {
        this.reset();
        for (const server of [CONFIG_OWNER, EVERYONE].flatMap((owner) => catalog.servers.serversOf(owner))) {
          const { id, status } = server.describe();
          if (!server.config.disabled) this.set({ group: id }, Number(status !== 'error' && status !== 'connecting'));
        }
      },
    });
  }

  async toResponse(): Promise<Response> {
    return new Response(await this.registry.metrics(), { headers: { 'content-type': this.registry.contentType } });
  }

  async aroundRequest(c: Context, run: () => Promise<Response>): Promise<Response> {
    const response = await run();
    this.requests.inc({ method: c.req.method, route: routeNameOf(c), status: response.status });
    return response;
  }

  async aroundCall<Done extends Reply>(call: CallInfo, run: (params: JsonObject) => Promise<Done>): Promise<Done> {
    const group = groupLabel(call);
    const startedAt = performance.now();
    try {
      const done = await run(call.params);
      this.durations.observe({ group }, (performance.now() - startedAt) / 1000);
      this.calls.inc({ group, outcome: outcomeOf(done) });
      return done;
    } catch (error) {
      this.calls.inc({ group, outcome: outcomeOfFailure(error) });
      throw error;
    }
  }
}
