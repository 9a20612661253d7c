import type { JsonObject } from '../../core/json.js';
import { DEFAULT_MAX_TOOLS } from '../../core/llm-wire.js';
import { Semaphore } from '../../core/queue.js';
import type { CallerInfo, ToolResult } from '../../core/wire.js';
import type { ClientOptions, GetToken } from '../client/transport.js';
import { type GatewayStore, gatewayStore } from '../state/gateway-store.js';
import { AgentLoop } from './agent.js';
import { AgentError, toAgentError } from './agent-error.js';
import { findForApp, readForApp } from './apps.js';
import { ToolCalls } from './calls/tool-calls.js';
import { listContexts } from './contexts.js';
import type { HostTool, ToolCall } from './conversation.js';
import { Emitter } from './emitter.js';
import type { Host, HostEvents, HostOptions, HostRequest } from './host-types.js';
import { Connection } from './mcp/connection.js';
import { type GatewayLink, linkGateway } from './mcp/gateway-link.js';
import { PageRegistry } from './mcp/page-registry.js';
import { definitionOf, servePage } from './mcp/page-server.js';
import { Model, type ModelFunction } from './model/model.js';
import { PageSwitches } from './page-switches.js';
import { withPageTools } from './picker-store.js';
import { randomId } from './random-id.js';
import { ResourcesAndPrompts } from './resources-and-prompts.js';
import type { RequestScope, Servers } from './servers.js';
import { isVisibleTo, listTools } from './tool-list.js';
import { TraceLog } from './trace.js';

const DEFAULT_MAX_REQUESTS = 5;

function gatewayOf({ gateway, token, getToken: given, profile, store }: HostOptions): ClientOptions | undefined {
  if (gateway) return { gateway, token, getToken: given, profile };
  if (!store || !('transport' in store)) return undefined;
  const own = (store as GatewayStore).options;
  // Looked up at each use, because the store may adopt a newer function.
  const getToken: GetToken = (request) => own.getToken?.(request);
  return { ...own, getToken: own.getToken && getToken };
}

function modelOf(gateway: GatewayLink | undefined): ModelFunction {
  return (body, { signal }) => {
    if (gateway) return gateway.rest.send('llm', { method: 'POST', body, signal });
    throw new AgentError('llm_not_configured', 'No model is set up. Give the host a "gateway" or a "modelFunction".');
  };
}

/** Makes a host. It connects to nothing until it is used, and never holds a connection open between requests. */
export function createHost(options: HostOptions = {}): Host {
  const { maxRequests = DEFAULT_MAX_REQUESTS, onConsent } = options;
  if (!(maxRequests >= 1)) throw new TypeError('maxRequests must be a number of at least 1.');
  const closing = new AbortController();
  const hostId = randomId();
  let directCalls = 0;
  const events = new Emitter<HostEvents>();
  const trace = new TraceLog(options.traceSize);
  const registry = new PageRegistry();
  registry.setTools(options.tools ?? []);

  const address = gatewayOf(options);
  const page = new Connection('page', trace, () => servePage(registry));
  const gateway = address && linkGateway(address, trace, { extensions: options.extensions as never });
  const switches = new PageSwitches(options.store, gateway?.rest);
  const servers: Servers = { registry, switches, page, gateway };
  const store = options.store ?? (address && gatewayStore({ ...address, gateway: String(address.gateway) }));
  const resourcesAndPrompts = new ResourcesAndPrompts(servers);
  const slots = new Semaphore(maxRequests);
  const model = new Model(options.modelFunction ?? modelOf(gateway), slots, trace);
  // Calls never take the last slot: they may all be waiting for approvals, whose answers need a connection.
  const callSlots = new Semaphore(Math.max(1, maxRequests - 1));
  const runCall: Semaphore['run'] = (work, signal) => callSlots.run(() => slots.run(work, signal), signal);
  const calls = new ToolCalls(servers, model, { run: runCall }, trace);
  page.onNotification = (method, params) => {
    const list = /^notifications\/(\w+)\/list_changed$/.exec(method)?.[1];
    if (list) events.emit('list', list as HostEvents['list']);
    if (method === 'notifications/resources/updated') resourcesAndPrompts.notifySubscribers(String(params.uri));
  };

  async function withScope<T>(
    { signal, contexts = [] }: HostRequest = {},
    work: (scope: RequestScope) => Promise<T>,
  ): Promise<T> {
    const scope = { contexts, signal: signal ? AbortSignal.any([signal, closing.signal]) : closing.signal };
    try {
      scope.signal.throwIfAborted();
      if (options.webmcp !== false) await registry.followWebMcp(closing.signal);
      return await work(scope);
    } catch (error) {
      scope.signal.throwIfAborted();
      throw toAgentError(error, 'internal');
    }
  }

  async function findTool(name: string, scope: RequestScope): Promise<HostTool> {
    const own = registry.findTool(name);
    if (own) return { name, server: 'page', definition: definitionOf(own) };
    const tool = (await listTools(servers, scope)).find((candidate) => candidate.name === name);
    if (tool) return tool;
    throw new AgentError('not_found', `There is no tool ${JSON.stringify(name)}, or it is switched off.`);
  }

  const host: Host = {
    page: registry,
    trace,
    store: store && withPageTools(store, servers),
    createAgent(agent = {}) {
      const maxTools = options.maxTools ?? (options.modelFunction ? DEFAULT_MAX_TOOLS : Number.POSITIVE_INFINITY);
      return new AgentLoop(
        { closing: closing.signal, model, calls, maxTools, onConsent, listTools: host.listTools },
        agent,
      );
    },
    describeModel: (request) =>
      withScope(request, async ({ signal }) =>
        options.modelFunction || !gateway
          ? { configured: Boolean(options.modelFunction) }
          : gateway.rest.json('llm', { signal }),
      ),
    describeCaller: (request) =>
      withScope(request, async ({ signal }) => gateway?.rest.json<CallerInfo>('me', { signal })),
    listTools: (request) =>
      withScope(request, async (scope) =>
        (await listTools(servers, scope)).filter((tool) => isVisibleTo('model', tool)),
      ),
    callTool: (name, args: JsonObject = {}, request = {}) =>
      withScope(request, async (scope) => {
        const tool = await (request.app ? findForApp(servers, request.app, name, scope) : findTool(name, scope));
        const id = `${hostId}-${++directCalls}`;
        // A copy, so that the arguments that run are those that the user was shown.
        const copy: JsonObject = JSON.parse(JSON.stringify(args));
        const call: ToolCall = { id, name: tool.name, arguments: copy, tool, status: 'queued' };
        await calls.run(call, tool, {
          ...scope,
          onConsent: request.onConsent ?? onConsent,
          onChange: request.onChange,
        });
        scope.signal.throwIfAborted();
        return call.result as ToolResult;
      }),
    listContexts: (request) => withScope(request, ({ signal }) => listContexts(servers, signal)),
    listResources: (request) => withScope(request, (scope) => resourcesAndPrompts.list('resources', scope)),
    readResource: (uri, request) =>
      withScope(request, (scope) =>
        request?.app ? readForApp(servers, request.app, uri, scope) : resourcesAndPrompts.read(uri, scope),
      ),
    subscribeResource: (uri, onChange) => withScope({}, (scope) => resourcesAndPrompts.subscribe(uri, onChange, scope)),
    listPrompts: (request) => withScope(request, (scope) => resourcesAndPrompts.list('prompts', scope)),
    getPrompt: (name, args, request) => withScope(request, (scope) => resourcesAndPrompts.getPrompt(name, args, scope)),
    on: (name, listener) => events.on(name, listener),
    async close() {
      closing.abort(new AgentError('closed', 'The host is closed.'));
      await Promise.all([page.close(), gateway?.mcp.close()]);
    },
  };
  return host;
}
