import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Hono } from 'hono';
import type { Tool } from '../core/create-tool.js';
import { createApp } from './app.js';
import { Access } from './auth/access.js';
import type { Authenticate } from './auth/authenticate.js';
import type { LocalKey } from './auth/local-key.js';
import { outdatedBy } from './auth/outdated.js';
import { startEvicting } from './auth/revocation.js';
import { Calls } from './calls/calls.js';
import { Catalog } from './catalog/catalog.js';
import type { ReadWindowSetup } from './config/client-window.js';
import type { Config } from './config/types.js';
import { ModelProxy } from './features/llm/model-proxy.js';
import { startMonitoring } from './features/monitoring/monitoring.js';
import { CallRecord } from './features/record/call-record.js';
import { ToolSearch } from './features/search/tool-search.js';
import { RequestGuard } from './http/request-guard.js';
import { Streams } from './http/streams.js';
import { messageOf } from './kernel/errors.js';
import { type Log, logToStderr } from './kernel/log.js';
import { McpEndpoint } from './mcp/endpoint.js';
import type { Runtime } from './runtime.js';
import type { Services } from './services.js';
import { createBuiltinSources } from './sources/builtin/builtin-source.js';
import { loadPacks } from './sources/builtin/packs.js';
import { openStore } from './store/open-store.js';

/** What is built from these at the start cannot be changed under running calls. */
const RESTART_KEYS = [
  'builtins',
  'reports',
  'search',
  'memory',
  'ui',
  'local',
  'data',
  'database',
  'encryptionKeys',
  'allowPrivateAddresses',
  'metrics',
  'tracing',
] as const;

/** A change to one of these changes what users see. */
const LIST_KEYS = ['maxNameLength', 'warnAbove', 'onToolChange', 'policy'] as const;

export interface GatewayExtras {
  /** Built-in tools of your own, from `createTool`. */
  tools?: readonly Tool[];
  authenticate?: Authenticate;
  /** Where the gateway reports; JSON lines on stderr when absent. */
  log?: Log;
}

/** What only the command line gives. */
interface InternalExtras extends GatewayExtras {
  localKey?: LocalKey;
  listenUrl?: () => string;
  readWindowSetup?: ReadWindowSetup;
}

export interface OpenGateway {
  readonly app: Hono;
  close(): Promise<void>;
  /** Takes a new config. Resolves to the keys whose change needs a restart. */
  reload(config: Config): Promise<string[]>;
  /** How long nothing has used it. */
  idleMs(): number;
}

async function createServices(runtime: Runtime, { tools = [], authenticate }: GatewayExtras): Promise<Services> {
  const packs = await loadPacks(runtime);
  const catalog = new Catalog(runtime, createBuiltinSources(runtime, packs, tools));
  await Promise.all([catalog.servers.start(), catalog.pages.start()]).catch(async (error: unknown) => {
    await catalog.close();
    throw error;
  });
  const access = new Access(runtime, authenticate);
  const streams = new Streams(runtime);
  const guard = new RequestGuard(runtime, access, streams);
  const calls = new Calls(runtime);
  const search = new ToolSearch(calls.limits);
  const llm = new ModelProxy(runtime, calls.limits);
  const record = new CallRecord(runtime);
  calls.record = record;
  return {
    servers: catalog.servers,
    clients: catalog.clients,
    runtime,
    packs,
    catalog,
    access,
    guard,
    streams,
    calls,
    search,
    llm,
    record,
  };
}

async function reload({ runtime, catalog, streams }: Services, wanted: Config): Promise<string[]> {
  const before = runtime.config;
  const needRestart = RESTART_KEYS.filter((key) => !isDeepStrictEqual(before[key], wanted[key]));
  // Whether users sign in decides how all the rest was read, so half of such a change is never applied.
  if (needRestart.includes('local')) return ['auth'];
  runtime.config = { ...wanted, ...Object.fromEntries(RESTART_KEYS.map((key) => [key, before[key]])) };
  // Whoever is still welcome reconnects.
  streams.closeWhere(outdatedBy(before, runtime.config));
  await catalog.servers.reloadConfig();
  if (LIST_KEYS.some((key) => !isDeepStrictEqual(before[key], wanted[key]))) catalog.rulesChanged();
  if (!isDeepStrictEqual(before.sharedProfiles, wanted.sharedProfiles)) catalog.sharedProfiles.reloadConfig();
  return needRestart;
}

/** Puts a gateway together from a config in its normal form. */
export async function openGateway(config: Config, extras: InternalExtras = {}): Promise<OpenGateway> {
  const { log = logToStderr, localKey, listenUrl, readWindowSetup } = extras;
  const store = await openStore(config, { log, keepsUp: true });
  const background = new Set<Promise<unknown>>();
  const runtime: Runtime = {
    config,
    store,
    log,
    localKey,
    listenUrl,
    readWindowSetup,
    bus: store.bus,
    instanceId: randomUUID(),
    inBackground(what, work) {
      const done = work.catch((error: unknown) => log('error', `${what} failed`, { error: messageOf(error) }));
      background.add(done);
      void done.then(() => background.delete(done));
    },
  };
  const services = await createServices(runtime, extras).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  const { guard, calls, streams, catalog } = services;
  const mcp = new McpEndpoint(services);
  const stopEvicting = startEvicting(services);
  const metrics = await startMonitoring(services);

  async function close(): Promise<void> {
    // A request that is inside may not have begun its call: its body, or its user's choices, are still being read.
    const answered = guard.shut();
    mcp.stop();
    await Promise.all([calls.drain(answered), services.llm.drain(answered)]);
    stopEvicting();
    await services.llm.close();
    streams.close();
    runtime.inBackground('Closing MCP sessions', mcp.close());
    await Promise.all(services.packs.map((pack) => pack.close?.()));
    await catalog.close();
    await services.record.close();
    while (background.size > 0) await Promise.all(background);
    await store.close();
  }

  let closing: Promise<void> | undefined;
  return {
    app: createApp(services, mcp, metrics),
    close: () => (closing ??= close()),
    reload: (wanted) => reload(services, wanted),
    idleMs: () =>
      guard.unanswered + calls.size + streams.size > 0
        ? 0
        : Date.now() - Math.max(guard.usedAt, calls.usedAt, streams.usedAt),
  };
}
