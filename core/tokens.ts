import type { JsonObject } from './json.js';

/** Runs that a byte-pair tokenizer tends to make one token of. */
const PIECE = /[A-Z]?[a-z]{1,9}|[A-Z]{1,4}|\d{1,3}|[!-/:-@[-`{-~]{1,4}|\S/gu;

/** Estimates what a tool costs a model: its name, description and input schema, which is what model APIs are sent. */
export function estimateTokens(tool: { name: string; description?: string; inputSchema?: JsonObject }): number {
  const { name, description, inputSchema } = tool;
  return JSON.stringify({ name, description, parameters: inputSchema }).match(PIECE)?.length ?? 0;
}
