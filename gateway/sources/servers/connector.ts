import type { ServerConfig } from '../../config/types.js';
import { GatewayError } from '../../kernel/errors.js';
import { IMPLEMENTATION } from '../../kernel/version.js';
import type { Runtime } from '../../runtime.js';
import type { Cancellation } from '../cancellation.js';
import type { ConnectedClient } from '../connected-client.js';
import { Channel, type ChannelHooks } from './channel.js';
import { discover, type Greeting, initialize } from './handshake.js';
import { inheritedVariables } from './transports/child-environment.js';
import type { Endpoint } from './transports/endpoint.js';
import type { Sender } from './transports/http-client.js';
import { HttpStatusError } from './transports/http-failures.js';
import { HttpSseTransport } from './transports/http-sse.js';
import { StreamableHttpTransport } from './transports/streamable-http.js';
import type { Transport, TransportEvents } from './transports/transport.js';

/** A legacy server may ignore a request that it does not know. */
const PROBE_TIMEOUT_MS = 5000;

/** One way of talking to a server. */
interface Dialect {
  readonly transport: 'stdio' | 'http' | 'sse';
  readonly greet: typeof initialize;
}

const MODERN_HTTP: Dialect = { transport: 'http', greet: discover };
const LEGACY_HTTP: Dialect = { transport: 'http', greet: initialize };
const LEGACY_SSE: Dialect = { transport: 'sse', greet: initialize };

/**
 * In the order to try them. Over HTTP a server that speaks both kinds may serve legacy clients without list changes,
 * so the modern kind is first. Some commands exit at a request before `initialize`, so for them it is last.
 */
const DIALECTS: Record<ServerConfig['type'], readonly Dialect[]> = {
  http: [MODERN_HTTP, LEGACY_HTTP, LEGACY_SSE],
  sse: [LEGACY_SSE, MODERN_HTTP, LEGACY_HTTP],
  stdio: [
    { transport: 'stdio', greet: initialize },
    { transport: 'stdio', greet: discover },
  ],
};

/** Whether a failure could be a server saying "not like that", rather than being down or refusing us. */
function invitesAnotherDialect({ code }: GatewayError, dialect: Dialect): boolean {
  if (dialect === MODERN_HTTP) return code !== 'cancelled';
  return code === 'upstream_error' || (dialect.transport !== 'stdio' && code === 'upstream_failed');
}

/** Of several failures, "no such route" and the modern probe's say least about what is wrong, and a 401 most. */
function mostTelling(failures: readonly { dialect: Dialect; error: GatewayError }[]): GatewayError | undefined {
  const legacy = failures.filter(({ dialect }) => dialect.greet === initialize).map(({ error }) => error);
  const isWrongRoute = (error: GatewayError): boolean =>
    error instanceof HttpStatusError && (error.httpStatus === 404 || error.httpStatus === 405);
  const refusal = failures.findLast(({ error }) => error instanceof HttpStatusError && error.httpStatus === 401);
  return refusal?.error ?? legacy.find((error) => !isWrongRoute(error)) ?? legacy[0] ?? failures[0]?.error;
}

/** Opens connections to one server, finding out how it talks and remembering that. */
export class Connector {
  private known?: Dialect;

  constructor(
    private readonly runtime: Runtime,
    private readonly config: ServerConfig,
    private readonly client: Sender,
    /** The one MCP client that the connections are for, if there is only one. */
    private readonly soleClient?: ConnectedClient,
  ) {}

  async connect(hooks: ChannelHooks, cancellation: Cancellation): Promise<{ channel: Channel; greeting: Greeting }> {
    const { connectTimeoutMs } = this.runtime.config.limits;
    const all = DIALECTS[this.config.type];
    const failures: { dialect: Dialect; error: GatewayError }[] = [];
    let current: Channel | undefined;
    cancellation.onCancel(() => void current?.close(new GatewayError('cancelled', 'The server was removed.')));
    for (const dialect of new Set(this.known ? [this.known, ...all] : all)) {
      const createTransport = await this.transportFactory(dialect);
      if (cancellation.isCancelled) throw new GatewayError('cancelled', 'The server was removed.');
      const channel = new Channel(createTransport, hooks);
      current = channel;
      const isProbe = dialect === MODERN_HTTP && dialect !== this.known;
      try {
        const greeting = await dialect.greet(
          channel,
          Math.min(connectTimeoutMs, isProbe ? PROBE_TIMEOUT_MS : Infinity),
          this.soleClient?.capabilities,
        );
        this.known = dialect;
        current = undefined;
        return { channel, greeting };
      } catch (error) {
        await channel.close();
        if (!(error instanceof GatewayError)) throw error;
        failures.push({ dialect, error });
        // A modern server that was only slow gets the whole time at the next attempt.
        if (isProbe && error.code === 'upstream_timeout') this.known = dialect;
        if (!invitesAnotherDialect(error, dialect)) break;
      }
    }
    throw mostTelling(failures);
  }

  private async transportFactory({ transport }: Dialect): Promise<(events: TransportEvents) => Transport> {
    const { config, client, runtime } = this;
    const maxBytes = runtime.config.limits.resultBytes;
    if (config.type === 'stdio') {
      const { StdioTransport } = await import('./transports/stdio.js');
      const via = [process.env.TOOLBAY_VIA, runtime.instanceId].filter(Boolean).join(',');
      const env = { ...inheritedVariables(this.soleClient?.window), ...config.env, TOOLBAY_VIA: via };
      return (events) => new StdioTransport(config, { maxBytes, env }, events);
    }
    const configured = Object.entries(config.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
    const endpoint: Endpoint = {
      client,
      maxBytes,
      url: new URL(config.url),
      headers: { 'toolbay-via': runtime.instanceId },
      privateHeaders: { 'user-agent': `toolbay/${IMPLEMENTATION.version}`, ...Object.fromEntries(configured) },
    };
    const Remote = transport === 'sse' ? HttpSseTransport : StreamableHttpTransport;
    return (events) => new Remote(endpoint, events);
  }
}
