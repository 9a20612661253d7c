import type { ChoiceChange, Reminder } from '../core/wire.js';
import type { Message } from './protocol/messages.js';

/** What replicas tell each other, by topic. */
export interface BusTopics {
  choices: { user: string; revision: number; change: ChoiceChange };
  /** An owner's servers changed in the store, or one of them is to reconnect. */
  servers: { owner: string; reconnect?: string };
  tokenRevoked: { id: string };
  remindersChanged: { user: string };
  reminderDue: { user: string; reminder: Reminder };
  /** An MCP session's record changed or went. */
  sessionChanged: { id: string };
  /** A client's message for the replica that holds the stream or the call which it belongs to. */
  sessionMessage: { id: string; message: Message };
  /** A user's record changed, or they were erased. */
  userChanged: { user: string };
  policyChanged: { org: string };
  credentialChanged: { user: string; server: string };
  /** Local only: this replica may have missed messages, so every cache must be read again. */
  missed: Record<string, never>;
}

type Listener<Topic extends keyof BusTopics> = (payload: BusTopics[Topic]) => void | Promise<void>;

export interface Bus {
  /** True while this replica cannot be sure that it hears the others. What it has cached may then be old. */
  readonly isBehind: boolean;
  /** Resolves once this replica is not behind. Rejects with `unavailable` if that takes more than a moment. */
  caughtUp(): Promise<void>;
  /** Resolves once the listeners of every replica have finished, or that replica knows itself to be behind. */
  publish<Topic extends keyof BusTopics>(topic: Topic, payload: BusTopics[Topic]): Promise<void>;
  subscribe<Topic extends keyof BusTopics>(topic: Topic, listener: Listener<Topic>): void;
}

/** The bus of a gateway that has one replica. */
export function createLocalBus(): Bus {
  const listeners = new Map<keyof BusTopics, Listener<never>[]>();
  return {
    isBehind: false,
    async caughtUp() {},
    async publish(topic, payload) {
      await Promise.all((listeners.get(topic) ?? []).map((listener) => listener(payload as never)));
    },
    subscribe(topic, listener) {
      listeners.set(topic, [...(listeners.get(topic) ?? []), listener]);
    },
  };
}
