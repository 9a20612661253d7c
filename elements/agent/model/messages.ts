// Messages are made from whole steps, so a tool call is never separated from its result.
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { ChatMessage, ChatTool } from '../../../core/llm-wire.js';
import type { ToolResult } from '../../../core/wire.js';
import { toModelSchema } from '../../client/model-schema.js';
import { blocksOf, textOf } from '../../client/toolset.js';
import type { HostTool, Step, Turn } from '../conversation.js';

export interface HistoryLimits {
  maxMessages: number;
  maxResultLength: number;
}

/** Some chat templates refuse a user's message that follows anything but an answer with text. */
const NO_ANSWER: ChatMessage = { role: 'assistant', content: '(This request was interrupted.)' };

/** OpenAI refuses the whole request when one tool has an array that does not say what it holds. */
function withItems(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withItems);
  if (!isJsonObject(schema)) return schema;
  const inner = Object.entries(schema).map(([key, value]) => [key, withItems(value)]);
  return { ...([schema.type].flat().includes('array') && { items: {} }), ...Object.fromEntries(inner) };
}

export function toChatTool({ name, definition }: HostTool): ChatTool {
  const { description, inputSchema } = definition;
  return {
    type: 'function',
    function: { name, description, parameters: withItems(toModelSchema(inputSchema)) as JsonObject },
  };
}

function describeResult(result: ToolResult = { content: [] }, maxLength: number): string {
  const text = `${result.isError ? 'Error: ' : ''}${blocksOf(result).map(textOf).join('\n')}`;
  if (text.length <= maxLength) return text;
  // Half of a surrogate pair is not valid JSON to every server.
  const start = text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, '');
  return `${start}\n[Cut: the result has ${text.length} characters.]`;
}

function messagesOf({ text, calls }: Step, maxResultLength: number): ChatMessage[] {
  if (calls.length === 0) return text.trim() ? [{ role: 'assistant', content: text }] : [];
  // Providers check the history too, so a name or arguments that the model got wrong cannot go back as they were.
  const requested = calls.map(({ id, name, arguments: args }) => ({
    id,
    type: 'function' as const,
    function: { name: name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed', arguments: JSON.stringify(args) },
  }));
  return [
    { role: 'assistant', content: text || null, tool_calls: requested },
    ...calls.map(({ id, result, appContext }) => ({
      role: 'tool' as const,
      tool_call_id: id,
      content: describeResult(result, maxResultLength) + (appContext ? `\n[Its app now says:]\n${appContext}` : ''),
    })),
  ];
}

/**
 * The newest messages that fit the limits. The system prompt, the current request and its last step always stay, and
 * an earlier turn keeps its request if it keeps anything.
 */
export function toMessages(system: string, turns: readonly Turn[], limits: HistoryLimits): ChatMessage[] {
  const opening: ChatMessage[] = system ? [{ role: 'system', content: system }] : [];
  let kept: ChatMessage[] = [];
  for (const turn of turns.toReversed()) {
    const isCurrent = kept.length === 0;
    const room = limits.maxMessages - opening.length - kept.length - 1;
    let answers: ChatMessage[] = [];
    let isFull = false;
    for (const step of turn.steps.toReversed()) {
      const messages = messagesOf(step, limits.maxResultLength);
      const isLast = answers.length === 0;
      if (isLast && !isCurrent && step.calls.length > 0) answers = [NO_ANSWER];
      isFull = answers.length + messages.length > room && !(isLast && isCurrent);
      if (isFull) break;
      answers = [...messages, ...answers];
    }
    if (!isCurrent && answers.length === 0 && !isFull) answers = [NO_ANSWER];
    if (!isCurrent && (answers.length === 0 || answers.length > room)) break;
    kept = [{ role: 'user', content: turn.request }, ...answers, ...kept];
    if (isFull) break;
  }
  return [...opening, ...kept];
}
