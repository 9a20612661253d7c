// What `/api/llm` carries: OpenAI's Chat Completions, as far as Toolbay reads or writes it.
import type { JsonObject } from './json.js';
import type { Integer } from './wire.js';

/** OpenAI takes no more in one request. */
export const DEFAULT_MAX_TOOLS = 128;

export interface ChatToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

export type ChatPart = { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } };

export type ChatMessage =
  | { role: 'system'; content: string }
  | { role: 'user'; content: string | ChatPart[] }
  | { role: 'assistant'; content: string | null; tool_calls?: ChatToolCall[] }
  | { role: 'tool'; tool_call_id: string; content: string };

export interface ChatTool {
  type: 'function';
  function: { name: string; description?: string; parameters: JsonObject };
}

export interface ChatRequest {
  model?: string;
  messages: ChatMessage[];
  tools?: ChatTool[];
  stream?: boolean;
  stream_options?: { include_usage: boolean };
  temperature?: number;
  max_tokens?: number;
  stop?: string[];
}

export type BudgetPeriod = 'hour' | 'day' | 'month';

export interface BudgetInfo {
  tokens: Integer;
  per: BudgetPeriod;
  /** Includes what running requests have set aside. */
  used: Integer;
  /** ISO 8601. */
  resetsAt: string;
}

/** `GET /api/llm`. */
export interface ModelInfo {
  configured: boolean;
  /** The model of a request that names none. */
  model?: string;
  /** Patterns for the models that a request may name. */
  models?: string[];
  /** The most tools in one request. */
  maxTools?: Integer;
  /** The caller's own, where the operator has set one. */
  budget?: BudgetInfo;
}
