import { CALLER_HEADER, type PageEvents } from '../../../core/page-wire.js';
import type { Problem } from '../../../core/wire.js';
import { carrying } from '../../client/approvals.js';
import { type EventHandlers, type Subscription, subscribe } from '../../client/event-stream.js';
import { GatewayError, localError } from '../../client/gateway-error.js';
import type { Transport } from '../../client/transport.js';
import { Circle, newId } from './circle.js';
import { Outbox } from './outbox.js';

export type StreamHandlers = EventHandlers & { [Name in keyof PageEvents]?: (data: PageEvents[Name]) => void };

/** How the leader's stream stands. */
interface StreamState {
  /** New at each change, because a state is announced many times. */
  readonly stamp: string;
  /** The events that it carries. Absent while it is closed. */
  readonly carries?: readonly string[];
  readonly connected?: PageEvents['connected'];
  readonly problem?: Problem;
}

type Note = { event: string; data: unknown } | 'retry';

export interface SeatOptions {
  readonly transport: Transport;
  readonly gateway: string;
  readonly fingerprint: string;
  readonly handlers: StreamHandlers;
  /** This tab's credential may no longer be the one that it sat down with. */
  doubt(): void;
  expelled(): void;
}

/** One listener's place at the stream that its site's tabs share. The leader holds the stream, and passes it on. */
export class Seat {
  readonly fingerprint: string;
  readonly #options: SeatOptions;
  readonly #wants: readonly string[];
  readonly #circle: Circle<StreamState, Note>;
  readonly #outbox: Outbox;
  #stream?: Subscription;
  #streamCarries = '';
  #state: StreamState = { stamp: '' };

  constructor(options: SeatOptions) {
    this.fingerprint = options.fingerprint;
    this.#options = options;
    this.#wants = Object.keys(options.handlers).filter((name) => name !== 'open' && name !== 'error');
    this.#outbox = new Outbox(options.transport);
    // The number is the version of the circle's messages, for tabs that were opened before an upgrade.
    this.#circle = new Circle(`toolbay/1 ${options.gateway} ${options.fingerprint}`, this.#wants, {
      changed: () => this.#fitStream(),
      state: () => this.#state,
      heardState: (state) => this.#takeState(state),
      heardNote: (note, isFromLeader) => {
        if (note === 'retry') this.#stream?.retry();
        else if (isFromLeader) this.#deliver(note.event, note.data);
      },
      // A tab that crashed has said no goodbye.
      left: (id, wants) => this.#circle.isLeader && wants.includes('call') && this.#outbox.send({ left: id }),
      expelled: options.expelled,
    });
  }

  get id(): string {
    return this.#circle.id;
  }

  retry(): void {
    if (this.#stream) this.#stream.retry();
    else this.#circle.tell('retry');
  }

  leave(): void {
    this.#circle.leave();
    this.#fitStream();
  }

  /** The stream carries only what someone listens to: a reminder is sent once, and would be lost on nobody. */
  #fitStream(): void {
    const wanted = this.#circle.isLeader ? [...this.#circle.wantedByAll].sort() : [];
    if (wanted.join() === this.#streamCarries) return;
    this.#streamCarries = wanted.join();
    this.#stream?.close();
    this.#stream = undefined;
    if (wanted.length === 0) return;
    this.#state = { stamp: newId() };
    this.#stream = this.#openStream(wanted);
  }

  #openStream(carries: readonly string[]): Subscription {
    const { transport, fingerprint } = this.#options;
    const hasCalls = carries.includes('call');
    const asPage = { method: 'POST', body: { events: carries.includes('catalog') } };
    const send: Transport['send'] = (path, request) => {
      const headers = { ...request?.headers, [CALLER_HEADER]: fingerprint };
      return carrying(carries, transport).send(hasCalls ? 'pages' : path, {
        ...request,
        ...(hasCalls && asPage),
        headers,
      });
    };
    const relay = (event: string) => (data: unknown) => {
      const isMine = (data as { tab?: string }).tab === this.id;
      if (!isMine && this.#circle.othersWant(event)) this.#circle.tell({ event, data });
      this.#deliver(event, data);
    };
    const handlers: StreamHandlers = {
      ...Object.fromEntries(carries.map((event) => [event, relay(event)])),
      open: () => hasCalls || this.#setState({ carries }),
      connected: (connected) => this.#setState({ carries, connected }),
      error: (error) => {
        const { problem } = error instanceof GatewayError ? error : localError(0, 'unreachable', error.message);
        // A refused credential is this tab's trouble alone. If it stays refused, another tab takes over.
        const isOwnTrouble = problem.status === 401 || problem.status === 412;
        this.#setState(isOwnTrouble ? {} : { problem });
        if (isOwnTrouble) this.#options.doubt();
      },
    };
    return subscribe({ ...transport, send }, handlers);
  }

  #setState(state: Omit<StreamState, 'stamp'>): void {
    this.#takeState({ ...state, stamp: newId() });
    this.#circle.announce();
  }

  #takeState(state: StreamState): void {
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
