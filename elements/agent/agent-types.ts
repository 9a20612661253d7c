// These are kept apart from the loop, whose types would bring the MCP SDK's into an app's build, and with them Node's.
import type { ConsentHandler } from './consent.js';
import type { Conversation, Step, ToolCall, Turn, Usage } from './conversation.js';

/** Read at each step, so they can be changed through `agent.settings` at any time. */
export interface AgentSettings {
  system?: string;
  /** One of the gateway's allowed models, in place of its default. */
  model?: string;
  /** The contexts of each turn that names none. */
  contexts?: readonly string[];
  /** How often the model is asked in one go. Default: 10. */
  maxSteps?: number;
  /** How many messages the model is sent, the system prompt included. Default: 20. */
  maxMessages?: number;
  /** How many characters of each tool result the model is sent. Default: 50,000. */
  maxResultLength?: number;
  /** Without one, here or on the host, whatever needs consent is denied. */
  onConsent?: ConsentHandler;
}

export interface AgentOptions extends AgentSettings {
  /** Marks its entries in the trace. Default: random. */
  id?: string;
  /** From an agent's `toJSON()`. */
  conversation?: Conversation;
}

export interface AgentEvents {
  /** A turn began, was resumed, or ended in any way. */
  turn: { turn: Turn };
  text: { turn: Turn; step: Step; delta: string };
  /** A call was requested, or its status or progress changed. */
  call: { turn: Turn; call: ToolCall };
  /** What one request to the model cost. The turn's sum includes it. */
  usage: { turn: Turn; usage: Usage };
  /** After each of the others, and after `clear()`: the moment to draw again. */
  change: undefined;
}

/** One conversation. It shares nothing with other agents but the host's tools and model. */
export interface Agent {
  readonly id: string;
  readonly settings: AgentSettings;
  /** Changed in place as the agent works. */
  readonly turns: readonly Turn[];
  readonly isRunning: boolean;
  /** The sum of all turns. */
  readonly usage: Usage;
  /** Resolves when the turn has ended, however it ended. Rejects only an empty request, or one made while running. */
  send(request: string, options?: { contexts?: readonly string[] }): Promise<Turn>;
  /** Resumes the last turn, after a failure, the step limit or Stop. No finished call is made again. */
  resume(): Promise<Turn>;
  /** Cancels the model's answer, the calls and the open questions. */
  stop(): void;
  /** Stops, and forgets the conversation. */
  clear(): void;
  /** Returns the function that stops listening. */
  on<Name extends keyof AgentEvents>(name: Name, listener: (event: AgentEvents[Name]) => void): () => void;
  toJSON(): Conversation;
}
