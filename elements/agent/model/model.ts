import { createParser } from 'eventsource-parser';
import { CUT_MESSAGE, describeFailure, wordsOf } from '../../../core/llm-failures.js';
import { estimatePrompt, estimateText } from '../../../core/llm-tokens.js';
import type { ChatRequest } from '../../../core/llm-wire.js';
import type { Semaphore } from '../../../core/queue.js';
import { isEventStream } from '../../client/event-stream.js';
import { abortable } from '../abortable.js';
import { AgentError, toAgentError } from '../agent-error.js';
import type { Usage } from '../conversation.js';
import { clip, type ModelEntry, type TraceLog } from '../trace.js';
import { Answer } from './answer.js';

/**
 * Takes a Chat Completions request. It may give a `fetch` response, the chunks of a stream, or a whole completion:
 * so `fetch` and OpenAI's client both fit as they are.
 */
export type ModelFunction = (
  request: ChatRequest,
  options: { signal: AbortSignal },
) => ModelOutput | Promise<ModelOutput>;
export type ModelOutput = Response | AsyncIterable<unknown> | { choices: unknown[] };

export interface AnswerOptions {
  signal: AbortSignal;
  agent?: string;
  onText?(delta: string): void;
  /** Also for an answer that was cut or stopped. */
  onUsage?(usage: Usage): void;
}

const DONE = Symbol('done');

async function* chunksOf(response: Response): AsyncGenerator<unknown> {
  if (!response.ok) {
    const { code, message } = describeFailure(response.status, wordsOf(await response.json().catch(() => {})));
    throw new AgentError(code, message);
  }
  if (!isEventStream(response)) return yield await response.json();
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data.trim()) });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
      parser.feed(read.value);
      for (const data of events.splice(0)) if (data) yield data === '[DONE]' ? DONE : JSON.parse(data);
    }
  } catch (cause) {
    throw new AgentError('llm_cut', CUT_MESSAGE, { cause });
  } finally {
    reader?.cancel().catch(() => {});
  }
}

/** The model that a host's agents share. */
export class Model {
  readonly #modelFunction: ModelFunction;
  readonly #slots: Semaphore;
  readonly #trace: TraceLog;

  constructor(modelFunction: ModelFunction, slots: Semaphore, trace: TraceLog) {
    this.#modelFunction = modelFunction;
    this.#slots = slots;
    this.#trace = trace;
  }

  /** Resolves to a whole answer. Rejects with an `AgentError`, or with the signal's reason. */
  answer(request: ChatRequest, options: AnswerOptions): Promise<Answer> {
    const { signal, agent } = options;
    const work = async (): Promise<Answer> => {
      const end = this.#trace.add<ModelEntry>({ kind: 'model', agent, request: clip(request) });
      const answer = new Answer();
      let error: AgentError | undefined;
      let wasAccepted = false;
      try {
        const output = await abortable(
          this.#modelFunction({ ...request, stream: true, stream_options: { include_usage: true } }, { signal }),
          signal,
        );
        wasAccepted = !(output instanceof Response) || output.ok;
        await abortable(this.#read(output, answer, options), signal);
      } catch (cause) {
        error = signal.aborted ? new AgentError('stopped', 'Stopped.') : toAgentError(cause, 'llm_failed');
      }
      const { text, calls, finish } = answer;
      const written = text + calls.map((call) => call.name + call.arguments).join('');
      const estimate = (): Usage => ({
        input: estimatePrompt(request),
        output: estimateText(written),
        estimated: true,
      });
      const usage = wasAccepted ? (answer.usage ?? estimate()) : undefined;
      end({
        answer: clip({ text, calls, finish }),
        usage,
        error: error && { code: error.code, message: error.message },
      });
      if (usage) options.onUsage?.(usage);
      signal.throwIfAborted();
      if (error) throw error;
      return answer;
    };
    return this.#slots.run(work, signal);
  }

  async #read(output: ModelOutput, answer: Answer, { signal, onText }: AnswerOptions): Promise<void> {
    const chunks = output instanceof Response ? chunksOf(output) : output;
    if (typeof chunks !== 'object' || !chunks || !(Symbol.asyncIterator in chunks || 'choices' in chunks)) {
      throw new TypeError('The model function must give a Response, the chunks of a stream, or a chat completion.');
    }
    for await (const chunk of Symbol.asyncIterator in chunks ? chunks : [chunks]) {
      if (signal.aborted) return;
      if (chunk === DONE) answer.finish ??= 'stop';
      const delta = answer.add(chunk);
      if (delta) onText?.(delta);
    }
    if (!answer.finish) throw new AgentError('llm_cut', CUT_MESSAGE);
  }
}
