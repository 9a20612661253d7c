import { isOutage } from './errors.js';

declare const carries: unique symbol;

/** The name of a kind of message, typed with its payload. Each part defines its own, in a `topics.ts`. */
export type Topic<Payload> = string & { readonly [carries]: (payload: Payload) => Payload };
/** The name of a question to the other replicas, about something that lives in one process. */
export type Question<Asked, Answer> = string & { readonly [carries]: (asked: Asked) => [Asked, Answer] };

export const defineTopic = <Payload>(name: string): Topic<Payload> => name as Topic<Payload>;
export const defineQuestion = <Asked, Answer>(name: string): Question<Asked, Answer> => name as Question<Asked, Answer>;

/** Published on this replica only, when it may have missed messages. Every cache must then be read again. */
export const MESSAGES_MISSED = defineTopic<Record<string, never>>('missed');

export type Listener<Payload> = (payload: Payload) => void | Promise<void>;
export type Answerer<Asked, Answer> = (asked: Asked) => Answer | undefined | Promise<Answer | undefined>;

/** One replica's messages reach the others in the order in which it sent them. */
export interface Bus {
  /** True while this replica cannot be sure that it receives the others' messages. Its caches may then be stale. */
  readonly isBehind: boolean;
  /** Resolves once this replica is not behind. Rejects with `unavailable` if that takes more than a moment. */
  caughtUp(): Promise<void>;
  /** Resolves once the listeners of every replica have finished, or that replica knows that it is behind. */
  publish<Payload>(topic: Topic<Payload>, payload: NoInfer<Payload>): Promise<void>;
  subscribe<Payload>(topic: Topic<Payload>, listener: Listener<NoInfer<Payload>>): void;
  /** Asks the other replicas. Resolves to the first answer, or to undefined when none has one. */
  ask<Asked, Answer>(question: Question<Asked, Answer>, asked: NoInfer<Asked>): Promise<Answer | undefined>;
  answer<Asked, Answer>(question: Question<Asked, Answer>, answerer: NoInfer<Answerer<Asked, Answer>>): void;
}

/** Waits for all of the work, also when some of it fails. An outage is reported before any other failure. */
export async function finishAll(work: Iterable<unknown>): Promise<void> {
  const failures = (await Promise.allSettled(work)).filter((result) => result.status === 'rejected');
  const [first] = failures;
  if (first) throw (failures.find(({ reason }) => isOutage(reason)) ?? first).reason;
}

/** The bus of a gateway that has one replica. */
export function createLocalBus(): Bus {
  const listeners = new Map<string, Listener<never>[]>();
  return {
    isBehind: false,
    async caughtUp() {},
    publish: (topic, payload) =>
      finishAll((listeners.get(topic) ?? []).map(async (listener) => listener(payload as never))),
    subscribe(topic, listener) {
      listeners.set(topic, [...(listeners.get(topic) ?? []), listener]);
    },
    ask: async () => undefined,
    answer() {},
  };
}
