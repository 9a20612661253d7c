import type { JsonObject } from '../../../core/json.js';
import type { ChatMessage, ChatPart, ChatRequest } from '../../../core/llm-wire.js';
import { AgentError } from '../agent-error.js';
import type { SamplingParams } from '../consent.js';
import type { Answer } from './answer.js';

function toPart({ type, text, mimeType, data }: JsonObject): ChatPart {
  if (type === 'text') return { type, text: String(text) };
  if (type === 'image') return { type: 'image_url', image_url: { url: `data:${mimeType};base64,${data}` } };
  throw new AgentError('unsupported', `The tool's server wants to show the model ${type}, which this host cannot do.`);
}

/** The server's own messages only: nothing of the user's conversation goes with them. */
export function toSamplingRequest({
  messages,
  systemPrompt,
  maxTokens,
  temperature,
  stopSequences,
}: SamplingParams): ChatRequest {
  const requested = messages.map(({ role, content }): ChatMessage => {
    const parts = [content].flat().map(toPart);
    const texts = parts.flatMap((part) => (part.type === 'text' ? part.text : []));
    if (role === 'assistant') return { role, content: texts.join('\n') };
    return { role: 'user', content: texts.length === parts.length ? texts.join('\n') : parts };
  });
  return {
    messages: systemPrompt ? [{ role: 'system', content: systemPrompt }, ...requested] : requested,
    max_tokens: maxTokens,
    temperature,
    // OpenAI takes four.
    stop: stopSequences?.length ? stopSequences.slice(0, 4) : undefined,
  };
}

export function toSamplingResult({ text, finish, model = 'unknown' }: Answer): JsonObject {
  const stopReason = finish === 'length' ? 'maxTokens' : 'endTurn';
  return { role: 'assistant', content: { type: 'text', text }, model, stopReason };
}
