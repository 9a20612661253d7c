import type { ApprovalEvent } from '../core/approval-wire.js';
import type { ChoiceChange, Reminder } from '../core/wire.js';
import { isOutage } from './errors.js';
import type { HandedRequest, ResponsePart } from './mcp/handover.js';
import type { Message } from './protocol/messages.js';
import type { Maker } from './record/reach.js';
import type { CallMessage, CheckedTab, Publisher, Tab, TabAddress } from './sources/pages/tab.js';
import type { UiQuestions, UiTopics } from './sources/ui/requests.js';

/** What replicas tell each other, by topic. */
export interface BusTopics extends UiTopics {
  /** `profile` is empty for the unnamed switches. */
  choices: { user: string; revision: number; profile: string; change: ChoiceChange };
  /** Profiles of these names came or went, or another is active. `rebound` are the tokens that followed a new name. */
  profiles: {
    user: string;
    revision: number;
    names: string[];
    isListed: boolean;
    rebound?: { to: string; tokens: string[] };
  };
  sharedProfilesChanged: { org: string };
  /** An owner's servers changed in the store, or one of them is to reconnect. */
  servers: { owner: string; reconnect?: string };
  askChanged: { user: string; group: string };
  approvalChanged: ApprovalEvent & { user: string };
  tokenRevoked: { id: string };
  remindersChanged: { user: string };
  reminderDue: { user: string; reminder: Reminder };
  /** An MCP session's record changed or went. */
  sessionChanged: { id: string };
  /** A session has a new standing stream, on that replica. */
  sessionListens: { id: string; instanceId: string };
  /** A client's message for the replica that holds the stream or the call which it belongs to. */
  sessionMessage: { id: string; message: Message };
  /** A user's record changed, or they were erased. */
  userChanged: { user: string };
  /** The user is empty when an admin has accepted for everyone. */
  toolsAccepted: { user: string };
  userErased: { user: string };
  /** Somebody has begun to watch the record of calls. */
  recordWatched: Record<string, never>;
  policyChanged: { org: string };
  credentialChanged: { user: string; server: string };
  /** From the replica that holds these tabs' streams. With `isWhole`, it holds no others. */
  pagesChanged: { replica: string; tabs: Tab[]; gone: TabAddress[]; isWhole?: boolean };
  /** A replica has started, or may have missed something, and wants to hear of every tab. */
  pagesWanted: { replica: string };
  tabLeft: Publisher & { tab: string };
  /** A page's progress and results, for the replicas that wait for them. */
  pageAnswered: Publisher & { messages: CallMessage[] };
  /** Local only: this replica may have missed messages, so every cache must be read again. */
  missed: Record<string, never>;
}

/** What one replica asks the others about things that live in one process, and what the one that has it answers. */
export interface BusQuestions extends UiQuestions {
  /** Has a message for a session's standing stream delivered. */
  sendToSession: { asked: { id: string; text: string; isSkippable: boolean }; answer: true };
  isSessionBusy: { asked: { id: string }; answer: true };
  /** These three hand an MCP request to the replica that holds what it is about. */
  takeRequest: { asked: HandedRequest; answer: true };
  takeResponse: { asked: ResponsePart; answer: true };
  isServing: { asked: { id: string; isWanted: boolean }; answer: true };
  /** These two go to the replica that holds a page's stream. */
  attachTab: { asked: { connection: string; tab: CheckedTab }; answer: 'attached' | 'left' | 'full' };
  sendToPage: { asked: { connection: string; event: string; data: string }; answer: 'sent' | 'behind' };
  holdsPages: { asked: { replica: string }; answer: true };
  /** Whether a page of the user's that shows approvals is open. */
  showsApprovals: { asked: { user: string }; answer: true };
  /** Has the waiting calls written to the record. Nobody answers, so it waits for all. */
  writeCalls: { asked: Record<string, never>; answer: true };
  /** Answered by a replica on which somebody watches the record. */
  callsRecorded: { asked: { makers: Maker[] }; answer: true };
  /** Which group pointed the user at this URI. */
  whoLinked: { asked: { user: string; uri: string }; answer: string };
}

type Listener<Topic extends keyof BusTopics> = (payload: BusTopics[Topic]) => void | Promise<void>;
export type Asked<Question extends keyof BusQuestions> = BusQuestions[Question]['asked'];
export type Answered<Question extends keyof BusQuestions> = BusQuestions[Question]['answer'] | undefined;
export type Answerer<Question extends keyof BusQuestions> = (
  asked: Asked<Question>,
) => Answered<Question> | Promise<Answered<Question>>;

/** One replica's messages reach the others in the order in which it sent them. */
export interface Bus {
  /** True while this replica cannot be sure that it hears the others. What it has cached may then be old. */
  readonly isBehind: boolean;
  /** Resolves once this replica is not behind. Rejects with `unavailable` if that takes more than a moment. */
  caughtUp(): Promise<void>;
  /** Resolves once the listeners of every replica have finished, or that replica knows itself to be behind. */
  publish<Topic extends keyof BusTopics>(topic: Topic, payload: BusTopics[Topic]): Promise<void>;
  subscribe<Topic extends keyof BusTopics>(topic: Topic, listener: Listener<Topic>): void;
  /** Asks the other replicas. Resolves to the first answer, or to undefined when none has one. */
  ask<Question extends keyof BusQuestions>(question: Question, asked: Asked<Question>): Promise<Answered<Question>>;
  answer<Question extends keyof BusQuestions>(question: Question, answerer: Answerer<Question>): void;
}

/** Waits for all of the work, also when some of it fails. An outage is reported before any other failure. */
export async function finishAll(work: Iterable<unknown>): Promise<void> {
  const failures = (await Promise.allSettled(work)).filter((result) => result.status === 'rejected');
  const [first] = failures;
  if (first) throw (failures.find(({ reason }) => isOutage(reason)) ?? first).reason;
}

/** The bus of a gateway that has one replica. */
export function createLocalBus(): Bus {
  const listeners = new Map<keyof BusTopics, Listener<never>[]>();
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
