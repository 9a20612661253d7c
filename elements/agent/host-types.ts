import type { ContextInfo } from '../../core/context-wire.js';
import type { Tool } from '../../core/create-tool.js';
import type { JsonObject } from '../../core/json.js';
import type { ModelInfo } from '../../core/llm-wire.js';
import type { CallerInfo, ToolResult } from '../../core/wire.js';
import type { ClientOptions } from '../client/transport.js';
import type { ToolStore } from '../state/tool-store.js';
import type { Agent, AgentOptions } from './agent-types.js';
import type { ConsentHandler } from './consent.js';
import type { HostTool, ServerName, ToolCall } from './conversation.js';
import type { PageServerApi } from './mcp/page-registry.js';
import type { ModelFunction } from './model/model.js';
import type { Trace } from './trace.js';

export interface HostOptions extends Partial<Pick<ClientOptions, 'gateway' | 'token' | 'getToken' | 'profile'>> {
  /** In place of `gateway`: an element's store, which brings its gateway and user, or a local store. */
  store?: ToolStore;
  /** In place of the gateway's model. */
  modelFunction?: ModelFunction;
  /** The page's own tools, from `createTool`. */
  tools?: readonly Tool[];
  /** Whether the tools that the page registers with WebMCP are its own too. They are by default. */
  webmcp?: boolean;
  /** For `callTool`, and for agents that have none of their own. */
  onConsent?: ConsentHandler;
  /** MCP extensions that the page supports, such as MCP Apps, with their settings. */
  extensions?: Record<string, JsonObject>;
  /** The most tools that a `modelFunction` takes. Default: 128. The gateway has its own limit. */
  maxTools?: number;
  /** How many answers and gateway calls run at once. Default: 5, which leaves one of HTTP/1.1's six connections for events. */
  maxRequests?: number;
  /** How many entries the trace keeps. Default: 500. */
  traceSize?: number;
}

export interface HostRequest {
  signal?: AbortSignal;
  contexts?: readonly string[];
}

export interface HostCall extends HostRequest {
  /** The tool whose MCP App is calling. `name` is then an original name on that tool's server. */
  app?: HostTool;
  onConsent?: ConsentHandler;
  /** Called when the call's status or progress changes. */
  onChange?(call: ToolCall): void;
}

/** A resource or a prompt as its server lists it. */
export type ListedItem = JsonObject & { server: ServerName; name: string };

export interface HostEvents {
  /** One of the page's own lists changed. The gateway's changes come through its store. */
  list: 'tools' | 'resources' | 'prompts';
}

/** An MCP host in the page. Its methods reject with an `AgentError`. */
export interface Host {
  readonly page: PageServerApi;
  readonly trace: Trace;
  /** For a picker: the host's store, with the page's own tools among the others. */
  readonly store?: ToolStore;
  createAgent(options?: AgentOptions): Agent;
  /** Whether there is a model to ask. */
  describeModel(request?: HostRequest): Promise<ModelInfo>;
  /** Who the gateway takes the user for. Undefined with no gateway. */
  describeCaller(request?: HostRequest): Promise<CallerInfo | undefined>;
  /** What a model would be offered now. */
  listTools(request?: HostRequest): Promise<HostTool[]>;
  /** The contexts that have tools, in the gateway or in the page. */
  listContexts(request?: HostRequest): Promise<ContextInfo[]>;
  /** Under the same switches and consent as a model's call. A call that fails or is denied resolves, with `isError`. */
  callTool(name: string, args?: JsonObject, call?: HostCall): Promise<ToolResult>;
  listResources(request?: HostRequest): Promise<ListedItem[]>;
  /** With `app`, the tool whose MCP App is reading, only that tool's server is asked, whoever else has the URI. */
  readResource(
    uri: string,
    request?: HostRequest & { app?: HostTool },
  ): Promise<JsonObject & { contents: JsonObject[] }>;
  /** For the page's own resources. Resolves to the function that unsubscribes. */
  subscribeResource(uri: string, onChange: () => void): Promise<() => void>;
  listPrompts(request?: HostRequest): Promise<ListedItem[]>;
  getPrompt(
    name: string,
    args?: Record<string, string>,
    request?: HostRequest,
  ): Promise<JsonObject & { messages: JsonObject[] }>;
  on<Name extends keyof HostEvents>(name: Name, listener: (event: HostEvents[Name]) => void): () => void;
  /** Stops every agent, and closes the clients. */
  close(): Promise<void>;
}
