export { createTool, type Tool, type ToolCallContext, type ToolDefinition } from '../core/create-tool.js';
export type { Caller, Scope } from '../core/scopes.js';
export type { Authenticate } from './auth/authenticate.js';
export { type SignTokenOptions, signToken } from './auth/sign-token.js';
export type { Hook, HookCall } from './calls/hook.js';
export { createGateway, type Gateway, type GatewayOptions } from './create-gateway.js';
export type { Log } from './kernel/log.js';
export type { CustomProvider, CustomSource } from './sources/custom/types.js';
