// A conversation is plain JSON. A page draws it, and the model's messages are made from it afresh at every step.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Progress, ToolResult } from '../../core/wire.js';

/** A tool's whole MCP definition, as its server lists it. */
export interface McpTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  annotations?: JsonObject;
  _meta?: JsonObject;
  [field: string]: unknown;
}

export type ServerName = 'page' | 'gateway';

export interface HostTool {
  /** What the model calls it: the definition's name, unless that clashes or is not one that model APIs take. */
  name: string;
  server: ServerName;
  definition: McpTool;
}

/** `waiting` is for the user's answer. `denied` is the user's no, and `cancelled` is Stop. */
export type CallStatus = 'queued' | 'waiting' | 'running' | 'done' | 'failed' | 'denied' | 'cancelled';

export interface ToolCall {
  /** Unique in its conversation. */
  id: string;
  name: string;
  /** Empty when the model's were malformed. */
  arguments: JsonObject;
  /** Absent when the model named a tool that it was not offered. */
  tool?: HostTool;
  status: CallStatus;
  progress?: Progress;
  /** Every call that has ended has one. */
  result?: ToolResult;
  /** What the tool's MCP App last asked that the model be told. It is sent with the result. */
  appContext?: string;
  /** Milliseconds since the epoch. */
  startedAt?: number;
  durationMs?: number;
}

/** One answer of the model. */
export interface Step {
  text: string;
  calls: ToolCall[];
}

export interface Usage {
  input: number;
  output: number;
  /** Set when the provider did not count some of it. */
  estimated?: boolean;
}

export interface Failure {
  /** Stable, for programs. */
  code: string;
  /** For people: the cause and the way out. */
  message: string;
}

/** One request of the user, and all that came of it. */
export interface Turn {
  request: string;
  contexts: string[];
  steps: Step[];
  status: 'running' | 'done' | 'stopped' | 'failed';
  /** With `failed`. */
  error?: Failure;
  usage: Usage;
}

export interface Conversation {
  version: 1;
  turns: Turn[];
}

export function addUsage(sum: Usage, more: Usage): Usage {
  const isEstimated = sum.estimated || more.estimated;
  return { input: sum.input + more.input, output: sum.output + more.output, ...(isEstimated && { estimated: true }) };
}

/** Ends a call that will get no answer. The model is told whether it may have had an effect. */
export function cancelCall(call: ToolCall): void {
  const text = `The call was stopped ${call.status === 'running' ? 'while it ran. It may have had an effect' : 'before it finished'}.`;
  call.result = { content: [{ type: 'text', text }], isError: true };
  call.status = 'cancelled';
}

function isListOf(value: unknown, fits: (item: JsonObject) => boolean): boolean {
  return Array.isArray(value) && value.every((item) => isJsonObject(item) && fits(item));
}

function isCall({ id, name, arguments: args, result }: JsonObject): boolean {
  return typeof id === 'string' && typeof name === 'string' && isJsonObject(args) && isJsonObject(result ?? {});
}

function isTurn({ request, contexts, steps, usage }: JsonObject): boolean {
  const hasUsage = isJsonObject(usage) && Number.isFinite(usage.input) && Number.isFinite(usage.output);
  const hasSteps = isListOf(steps, ({ text, calls }) => typeof text === 'string' && isListOf(calls, isCall));
  return typeof request === 'string' && Array.isArray(contexts) && hasUsage && hasSteps;
}

/** A copy of what was saved. What was under way then counts as stopped. */
export function restoreTurns(saved: unknown): Turn[] {
  if (!isJsonObject(saved) || saved.version !== 1 || !isListOf(saved.turns, isTurn)) {
    throw new TypeError('"conversation" is not one that an agent\'s toJSON() gave.');
  }
  const turns = structuredClone(saved.turns as Turn[]);
  for (const turn of turns) {
    if (turn.status === 'running') turn.status = 'stopped';
    for (const call of turn.steps.flatMap(({ calls }) => calls)) if (!call.result) cancelCall(call);
  }
  return turns;
}
