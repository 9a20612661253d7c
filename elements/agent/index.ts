// `toolbay/agent`: an MCP host and an agent's loop in the page, with no UI.
export type { ContextInfo } from '../../core/context-wire.js';
export type { ChatMessage, ChatRequest, ModelInfo } from '../../core/llm-wire.js';
export type { Agent, AgentEvents, AgentOptions, AgentSettings } from './agent.js';
export { AgentError } from './agent-error.js';
export type { ConsentAnswer, ConsentHandler, ConsentRequest, ElicitationParams, SamplingParams } from './consent.js';
export type {
  CallStatus,
  Conversation,
  Failure,
  HostTool,
  McpTool,
  Step,
  ToolCall,
  Turn,
  Usage,
} from './conversation.js';
export { createHost } from './host.js';
export type { Host, HostCall, HostEvents, HostOptions, HostRequest, Listed } from './host-types.js';
export type { PageOffer, PagePrompt, PageResource } from './mcp/page-registry.js';
export type { ModelFunction, ModelOutput } from './model/model.js';
export type {
  ConnectionHealth,
  LogEntry,
  ModelEntry,
  RpcEntry,
  ToolEntry,
  ToolStatistics,
  Trace,
  TraceEntry,
  TraceSnapshot,
} from './trace.js';
