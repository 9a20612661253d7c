import type { CallerInfo } from '../../../core/wire.js';
import type { Subscription } from '../../client/event-stream.js';
import { localError } from '../../client/gateway-error.js';
import type { GatewayStore } from '../../state/gateway-store.js';
import { isPassing, retryDelay } from './retry-delay.js';
import { Seat, type StreamHandlers } from './seat.js';

const IDENTIFY_TIMEOUT_MS = 20_000;
const NO_SCOPE = `Sharing a page needs the scope "publish". Give it to this page in the gateway's "origins", and to the user's token.`;

export interface SeatWatcher {
  /** `id` lasts until `leaving`. */
  seated(id: string, caller: CallerInfo): void;
  leaving(): void;
}

/**
 * Follows the gateway on the one stream that all tabs of this site and user share. The gateway says who the user is,
 * since a page that signs in by cookie cannot know.
 */
export class SharedStream implements Subscription {
  readonly #store: GatewayStore;
  readonly #handlers: StreamHandlers;
  readonly #watcher?: SeatWatcher;
  readonly #listening = new AbortController();
  #seat?: Seat;
  /** Where a picker that is alone, and so has a stream of its own, hears that it has company. */
  #meetingPlace?: BroadcastChannel;
  #identifying?: object;
  #timer?: ReturnType<typeof setTimeout>;
  #failures = 0;
  #isAway = false;

  constructor(store: GatewayStore, handlers: StreamHandlers, watcher?: SeatWatcher) {
    this.#store = store;
    this.#handlers = handlers;
    this.#watcher = watcher;
    // A page that is frozen or in the back/forward cache can neither lead nor answer, and must hold no lock.
    const setAway = (isAway: boolean) => (): void => {
      if (isAway === this.#isAway) return;
      this.#isAway = isAway;
      if (isAway) this.#stop();
      else void this.recheck();
    };
    const { signal } = this.#listening;
    addEventListener('pagehide', setAway(true), { signal });
    addEventListener('pageshow', setAway(false), { signal });
    document.addEventListener('freeze', setAway(true), { signal });
    document.addEventListener('resume', setAway(false), { signal });
    addEventListener('online', () => this.retry(), { signal });
    void this.recheck();
  }

  retry(): void {
    if (this.#seat) this.#seat.retry();
    else void this.recheck();
  }

  close(): void {
    this.#listening.abort();
    this.#isAway = true;
    this.#stop();
  }

  /** Takes a new seat, and so a new id. */
  rejoin(): void {
    this.#stop();
    void this.recheck();
  }

  /** Asks who the user is, and moves to their stream if that has changed. */
  async recheck(): Promise<void> {
    if (this.#isAway || this.#identifying) return;
    const attempt = {};
    this.#identifying = attempt;
    clearTimeout(this.#timer);
    try {
      const caller = await this.#identify();
      if (this.#handlers.call && !caller.scopes.includes('publish')) throw localError(403, 'missing_scope', NO_SCOPE);
      const place = await this.#store.meetingPlace();
      if (this.#identifying !== attempt) return;
      this.#failures = 0;
      if (caller.fingerprint !== this.#seat?.fingerprint) this.#sit(caller, place);
    } catch (error) {
      if (this.#identifying !== attempt) return;
      if (!isPassing(error)) this.#stand();
      this.#timer = setTimeout(() => this.recheck(), retryDelay(this.#failures++));
      if (!this.#seat) this.#handlers.error?.(error as Error);
    } finally {
      if (this.#identifying === attempt) this.#identifying = undefined;
    }
  }

  /** Whether the gateway still takes this tab for the user whose stream it is on. */
  async isSameCaller(): Promise<boolean> {
    const caller = await this.#identify().catch(() => undefined);
    const isSame = caller !== undefined && caller.fingerprint === this.#seat?.fingerprint;
    if (!isSame) void this.recheck();
    return isSame;
  }

  #identify(): Promise<CallerInfo> {
    return this.#store.transport.json('me', { signal: AbortSignal.timeout(IDENTIFY_TIMEOUT_MS) });
  }

  #sit(caller: CallerInfo, place: string): void {
    const { transport, options } = this.#store;
    const { fingerprint } = caller;
    this.#stand();
    this.#seat = new Seat({
      transport,
      gateway: options.gateway,
      fingerprint,
      handlers: this.#handlers,
      doubt: () => this.recheck(),
      expelled: () => this.rejoin(),
    });
    const channel = new BroadcastChannel(place);
    this.#meetingPlace = channel;
    channel.onmessage = ({ data }) => {
      if (!data) channel.postMessage(fingerprint);
      // Tabs share their cookies, so a newcomer who is someone else may mean that this tab is too.
      else if (data !== fingerprint) void this.recheck();
    };
    channel.postMessage(fingerprint);
    this.#watcher?.seated(this.#seat.id, caller);
  }

  #stand(): void {
    if (this.#seat) this.#watcher?.leaving();
    this.#seat?.leave();
    this.#meetingPlace?.close();
    this.#seat = this.#meetingPlace = undefined;
  }

  #stop(): void {
    clearTimeout(this.#timer);
    this.#identifying = undefined;
    this.#stand();
  }
}
