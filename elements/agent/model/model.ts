import { createParser } from 'eventsource-parser';
import { CUT_MESSAGE, describeFailure, wordsOf } from '../../../core/llm-failures.js';
import { estimatePrompt, estimateText } from '../../../core/llm-tokens.js';
import type { ChatRequest } from '../../../core/llm-wire.js';
import { isEventStream } from '../../client/event-stream.js';
import { abortable } from '../abortable.js';
import { AgentError, toAgentError } from '../agent-error.js';
import type { Usage } from '../conversation.js';
import type { Lanes } from '../lanes.js';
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

export interface ModelAsking {
  signal: AbortSignal;
  agent?: string;
  onText?(delta: string): void;
  /** Also for an answer that was cut or stopped. */
  onUsage?(usage: Usage): void;
}

const DONE = Symbol('done');

async function* piecesOf(response: Response): AsyncGenerator<unknown> {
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
  readonly #ask: ModelFunction;
  readonly #lanes: Lanes;
  readonly #trace: TraceLog;

  constructor(ask: ModelFunction, lanes: Lanes, trace: TraceLog) {
    this.#ask = ask;
    this.#lanes = lanes;
    this.#trace = trace;
  }

  /** Resolves to a whole answer. Rejects with an `AgentError`, or with the signal's reason. */
  answer(request: ChatRequest, asking: ModelAsking): Promise<Answer> {
    const { signal, agent } = asking;
    return this.#lanes.run(signal, async () => {
      const end = this.#trace.add<ModelEntry>({ kind: 'model', agent, request: clip(request) });
      const answer = new Answer();
      let error: AgentError | undefined;
      let wasAccepted = false;
      try {
        const output = await abortable(
          this.#ask({ ...request, stream: true, stream_options: { include_usage: true } }, { signal }),
          signal,
        );
        wasAccepted = !(output instanceof Response) || output.ok;
        await abortable(this.#read(output, answer, asking), signal);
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
      if (usage) asking.onUsage?.(usage);
      signal.throwIfAborted();
      if (error) throw error;
      return answer;
    });
  }

  async #read(output: ModelOutput, answer: Answer, { signal, onText }: ModelAsking): Promise<void> {
    const pieces = output instanceof Response ? piecesOf(output) : output;
    if (typeof pieces !== 'object' || !pieces || !(Symbol.asyncIterator in pieces || 'choices' in pieces)) {
      throw new TypeError('The model function must give a Response, the chunks of a stream, or a chat completion.');
    }
    for await (const piece of Symbol.asyncIterator in pieces ? pieces : [pieces]) {
      if (signal.aborted) return;
      if (piece === DONE) answer.finish ??= 'stop';
      const delta = answer.add(piece);
      if (delta) onText?.(delta);
    }
    if (!answer.finish) throw new AgentError('llm_cut', CUT_MESSAGE);
  }
}
