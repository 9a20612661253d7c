import { CALLER_HEADER, type PageEvents } from '../../core/page-wire.js';
import type { Problem } from '../../core/wire.js';
import { withApprovalsQuery } from '../client/approvals.js';
import { type EventHandlers, type Subscription, subscribe } from '../client/event-stream.js';
import { GatewayError, localError } from '../client/gateway-error.js';
import type { Transport } from '../client/transport.js';
import { LeaderElection } from './leader-election.js';
import { Outbox } from './outbox.js';
import { newSortableId } from './sortable-id.js';

export type StreamHandlers = EventHandlers & { [Name in keyof PageEvents]?: (data: PageEvents[Name]) => void };

/** The state of the leader's stream. */
interface StreamState {
  /** New at each change, because a state is announced many times. */
  readonly stamp: string;
  /** The events that it carries. Absent while it is closed. */
  readonly carries?: readonly string[];
  readonly connected?: PageEvents['connected'];
  readonly problem?: Problem;
}

type Note = { event: string; data: unknown } | 'retry';

export interface MemberOptions {
  readonly transport: Transport;
  readonly gateway: string;
  readonly fingerprint: string;
  readonly handlers: StreamHandlers;
  /** This tab's credential may no longer be the one that it joined with. */
  onCredentialRefused(): void;
  onEvicted(): void;
}

/** One listener to the stream that a site's tabs share. The elected leader holds the stream, and relays its events. */
export class StreamMember {
  readonly fingerprint: string;
  readonly #options: MemberOptions;
  readonly #wants: readonly string[];
  readonly #election: LeaderElection<StreamState, Note>;
  readonly #outbox: Outbox;
  #stream?: Subscription;
  #streamCarries = '';
  #state: StreamState = { stamp: '' };

  constructor(options: MemberOptions) {
    this.fingerprint = options.fingerprint;
    this.#options = options;
    this.#wants = Object.keys(options.handlers).filter((name) => name !== 'open' && name !== 'error');
    this.#outbox = new Outbox(options.transport);
    // The number is the version of the election's messages, for tabs that were opened before an upgrade.
    this.#election = new LeaderElection(`toolbay/1 ${options.gateway} ${options.fingerprint}`, this.#wants, {
      onChange: () => this.#updateStream(),
      getState: () => this.#state,
      onState: (state) => this.#handleState(state),
      onBroadcast: (note, isFromLeader) => {
        if (note === 'retry') this.#stream?.retry();
        else if (isFromLeader) this.#deliver(note.event, note.data);
      },
      // A tab that crashed could not tell the gateway itself.
      onMemberLeft: (id, wants) => this.#election.isLeader && wants.includes('call') && this.#outbox.send({ left: id }),
      onEvicted: options.onEvicted,
    });
  }

  get id(): string {
    return this.#election.id;
  }

  retry(): void {
    if (this.#stream) this.#stream.retry();
    else this.#election.broadcast('retry');
  }

  leave(): void {
    this.#election.leave();
    this.#updateStream();
  }

  /** The stream carries only what someone listens to: a reminder is sent once, and is lost if nobody shows it. */
  #updateStream(): void {
    const wanted = this.#election.isLeader ? [...this.#election.wantedByAll].sort() : [];
    if (wanted.join() === this.#streamCarries) return;
    this.#streamCarries = wanted.join();
    this.#stream?.close();
    this.#stream = undefined;
    if (wanted.length === 0) return;
    this.#state = { stamp: newSortableId() };
    this.#stream = this.#openStream(wanted);
  }

  #openStream(carries: readonly string[]): Subscription {
    const { transport, fingerprint } = this.#options;
    const hasCalls = carries.includes('call');
    const asPage = { method: 'POST', body: { events: carries.includes('catalog') } };
    const send: Transport['send'] = (path, request) => {
      const headers = { ...request?.headers, [CALLER_HEADER]: fingerprint };
      return withApprovalsQuery(carries, transport).send(hasCalls ? 'pages' : path, {
        ...request,
        ...(hasCalls && asPage),
        headers,
      });
    };
    const relay = (event: string) => (data: unknown) => {
      const isMine = (data as { tab?: string }).tab === this.id;
      if (!isMine && this.#election.othersWant(event)) this.#election.broadcast({ event, data });
      this.#deliver(event, data);
    };
    const handlers: StreamHandlers = {
      ...Object.fromEntries(carries.map((event) => [event, relay(event)])),
      open: () => hasCalls || this.#setState({ carries }),
      connected: (connected) => this.#setState({ carries, connected }),
      error: (error) => {
        const { problem } = error instanceof GatewayError ? error : localError(0, 'unreachable', error.message);
        // A refused credential concerns only this tab. If it stays refused, another tab takes over.
        const isCredentialRefused = problem.status === 401 || problem.status === 412;
        this.#setState(isCredentialRefused ? {} : { problem });
        if (isCredentialRefused) this.#options.onCredentialRefused();
      },
    };
    return subscribe({ ...transport, send }, handlers);
  }

  #setState(state: Omit<StreamState, 'stamp'>): void {
    this.#handleState({ ...state, stamp: newSortableId() });
    this.#election.announce();
  }

  #handleState(state: StreamState): void {
    if (state.stamp === this.#state.stamp) return;
    this.#state = state;
    const { carries, connected, problem } = state;
    const { handlers } = this.#options;
    if (problem) handlers.error?.(new GatewayError(problem));
    if (!this.#wants.every((event) => carries?.includes(event))) return;
    handlers.open?.();
    if (connected) handlers.connected?.(connected);
  }

  #deliver(event: string, data: unknown): void {
    if (this.#wants.includes(event)) (this.#options.handlers[event as 'catalog'] as (data: unknown) => void)(data);
  }
}
