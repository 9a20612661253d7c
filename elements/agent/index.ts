// `toolbay/agent`: an MCP host and an agent's loop in the page, with no UI.
export type { ContextInfo } from '../../core/context-wire.js';
export type { ChatRequest, ModelInfo } from '../../core/llm-wire.js';
export { AgentError } from './agent-error.js';
export type { Agent, AgentEvents, AgentOptions, AgentSettings } from './agent-types.js';
export type { ConsentAnswer, ConsentHandler, ConsentRequest } from './consent.js';
export type { CallStatus, Conversation, HostTool, Step, ToolCall, Turn, Usage } from './conversation.js';
export { createHost } from './host.js';
export type { Host, HostOptions } from './host-types.js';
export type { PagePrompt, PageResource } from './mcp/page-registry.js';
export type { ModelFunction } from './model/model.js';
export type { Trace, TraceEntry, TraceSnapshot } from './trace.js';
