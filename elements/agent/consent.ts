import type { JsonObject } from '../../core/json.js';
import { abortable } from './abortable.js';
import type { ToolCall } from './conversation.js';

export interface SamplingParams extends JsonObject {
  messages: { role: 'user' | 'assistant'; content: JsonObject | JsonObject[] }[];
  systemPrompt?: string;
  maxTokens: number;
  temperature?: number;
  stopSequences?: string[];
}

export interface ElicitationParams extends JsonObject {
  message: string;
  /** `form` when absent. */
  mode?: 'form' | 'url';
  /** With `form`: a JSON Schema of the answer's `content`. */
  requestedSchema?: JsonObject;
  /** With `url`: the page that the user is asked to open. Always http or https. */
  url?: string;
}

export type Question =
  /** May one of the page's own tools run? */
  | { kind: 'tool'; offersAlways: boolean; reason?: string }
  /** The gateway holds the call until this approval is answered, here or anywhere else. */
  | { kind: 'approval'; approval: string }
  /** May the tool's server ask the model this? */
  | { kind: 'sampling'; params: SamplingParams }
  /** The tool's server asks the user. */
  | { kind: 'elicitation'; params: ElicitationParams };

export type ConsentRequest = Question & {
  /** The call that waits. */
  call: ToolCall;
  /** Aborts once the question is no longer open: it was answered, here or elsewhere, or the call ended. */
  signal: AbortSignal;
};

export interface ConsentAnswer {
  /** `cancel` tells a server that the user dismissed its question. Otherwise it is the same as `decline`. */
  action: 'accept' | 'decline' | 'cancel';
  /** With `tool` and `approval`: do not ask again while the tool's definition stays the same. */
  always?: boolean;
  /** With `elicitation`: the filled form. */
  content?: JsonObject;
}

/** `true` accepts. Anything but that or an `accept`, a throw included, declines. */
export type ConsentHandler = (request: ConsentRequest) => ConsentAnswer | boolean | Promise<ConsentAnswer | boolean>;

const DECLINED: ConsentAnswer = { action: 'decline' };

/** Rejects only when the signal aborts. */
export async function askConsent(
  handler: ConsentHandler | undefined,
  question: Question,
  call: ToolCall,
  signal: AbortSignal,
): Promise<ConsentAnswer> {
  signal.throwIfAborted();
  const open = new AbortController();
  const asking = (async () => handler?.({ ...question, call, signal: open.signal }))().catch((error: unknown) => {
    if (!open.signal.aborted) (globalThis.reportError ?? console.error)(error);
    return undefined;
  });
  try {
    const answer = await abortable(asking, signal);
    if (answer === true) return { action: 'accept' };
    return answer && ['accept', 'cancel'].includes(answer.action) ? answer : DECLINED;
  } finally {
    open.abort();
  }
}
