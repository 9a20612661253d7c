import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { describeFailure, wordsOf } from '../../../core/llm-failures.js';
import { readUsage } from '../../../core/llm-tokens.js';
import { AgentError } from '../agent-error.js';
import type { Usage } from '../conversation.js';

const MAX_CALLS = 1000;

export interface RequestedCall {
  index?: unknown;
  id: string;
  name: string;
  /** As the model wrote them. */
  arguments: string;
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((part) => textOf(part?.text)).join('');
  return typeof value === 'string' ? value : '';
}

function isCompleteJson(args: string): boolean {
  try {
    return args.trimEnd().endsWith('}') && isJsonObject(JSON.parse(args));
  } catch {
    return false;
  }
}

/** A model's answer, put together from its chunks. */
export class Answer {
  text = '';
  readonly calls: RequestedCall[] = [];
  /** Absent while the answer is not known to be complete. */
  finish?: string;
  model?: string;
  usage?: Usage;

  /** Takes a chunk or a whole completion, and returns the text that it adds. */
  add(chunk: unknown): string {
    if (!isJsonObject(chunk)) return '';
    if (chunk.error) {
      const { code, detail } = chunk.error as JsonObject;
      // The gateway has already written a message for this failure.
      if (typeof code === 'string' && typeof detail === 'string') throw new AgentError(code, detail);
      throw new AgentError('llm_failed', describeFailure(200, wordsOf(chunk)).message);
    }
    this.usage = readUsage(chunk.usage) ?? this.usage;
    this.model = textOf(chunk.model) || this.model;
    const choice: unknown = Array.isArray(chunk.choices) ? chunk.choices[0] : undefined;
    if (!isJsonObject(choice)) return '';
    this.finish = textOf(choice.finish_reason) || this.finish || (choice.message ? 'stop' : undefined);
    const { content, refusal, tool_calls: calls } = (choice.delta ?? choice.message ?? {}) as JsonObject;
    for (const part of Array.isArray(calls) ? calls.filter(isJsonObject) : []) this.#addToCall(part);
    const text = textOf(content) + textOf(refusal);
    this.text += text;
    return text;
  }

  /** OpenAI numbers its calls and names each once. Others leave out ids or indexes, repeat them, or number all 0. */
  #addToCall({ index, id: givenId, function: given }: JsonObject): void {
    const { name: givenName, arguments: args } = isJsonObject(given) ? given : ({} as JsonObject);
    const [id, name] = [textOf(givenId), textOf(givenName)];
    const more = isJsonObject(args) ? JSON.stringify(args) : textOf(args);
    const isNumbered = typeof index === 'number';
    let call = this.calls.findLast((known) => (isNumbered ? known.index === index : !id || known.id === id));
    const isAnother =
      call?.name &&
      name &&
      (name !== call.name || (more && isCompleteJson(call.arguments)) || (id && call.id && id !== call.id));
    if (!call || isAnother) {
      if (this.calls.length === MAX_CALLS)
        throw new AgentError('llm_failed', `The model asked for more than ${MAX_CALLS} calls in one answer.`);
      call = { index, id, name, arguments: '' };
      this.calls.push(call);
    }
    call.id ||= id;
    call.name ||= name;
    call.arguments += more;
  }
}
