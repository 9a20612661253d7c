import type { CallerInfo } from '../../core/wire.js';
import type { Subscription } from '../client/event-stream.js';
import { localError } from '../client/gateway-error.js';
import type { Transport } from '../client/transport.js';
import { isTransient, retryDelay } from './retry-delay.js';
import { type StreamHandlers, StreamMember } from './stream-member.js';

const IDENTIFY_TIMEOUT_MS = 20_000;
const NO_SCOPE = `Sharing a page needs the scope "publish". Give it to this page in the gateway's "origins", and to the user's token.`;

/** The members of a gateway's store that the stream uses. */
interface StreamStore {
  readonly options: { gateway: string };
  readonly transport: Transport;
  channelName(): Promise<string>;
}

export interface MembershipListener {
  /** `id` lasts until `onLeave`. */
  onJoin(id: string, caller: CallerInfo): void;
  onLeave(): void;
}

/**
 * Follows the gateway on the one stream that all tabs of this site and user share. The gateway says who the user is,
 * since a page that signs in by cookie cannot know.
 */
export class SharedStream implements Subscription {
  readonly #store: StreamStore;
  readonly #handlers: StreamHandlers;
  readonly #membership?: MembershipListener;
  readonly #listening = new AbortController();
  #member?: StreamMember;
  /** Tells a picker that has a stream of its own that there is another tab to share one with. */
  #presence?: BroadcastChannel;
  #identifying?: object;
  #timer?: ReturnType<typeof setTimeout>;
  #failures = 0;
  #isSuspended = false;

  constructor(store: StreamStore, handlers: StreamHandlers, membership?: MembershipListener) {
    this.#store = store;
    this.#handlers = handlers;
    this.#membership = membership;
    // A page that is frozen or in the back/forward cache can neither lead nor answer, and must hold no lock.
    const setSuspended = (isSuspended: boolean) => (): void => {
      if (isSuspended === this.#isSuspended) return;
      this.#isSuspended = isSuspended;
      if (isSuspended) this.#stop();
      else void this.recheck();
    };
    const { signal } = this.#listening;
    addEventListener('pagehide', setSuspended(true), { signal });
    addEventListener('pageshow', setSuspended(false), { signal });
    document.addEventListener('freeze', setSuspended(true), { signal });
    document.addEventListener('resume', setSuspended(false), { signal });
    addEventListener('online', () => this.retry(), { signal });
    void this.recheck();
  }

  retry(): void {
    if (this.#member) this.#member.retry();
    else void this.recheck();
  }

  close(): void {
    this.#listening.abort();
    this.#isSuspended = true;
    this.#stop();
  }

  /** Leaves and joins again, with a new id. */
  rejoin(): void {
    this.#stop();
    void this.recheck();
  }

  /** Asks who the user is, and moves to their stream if that has changed. */
  async recheck(): Promise<void> {
    if (this.#isSuspended || this.#identifying) return;
    const attempt = {};
    this.#identifying = attempt;
    clearTimeout(this.#timer);
    try {
      const caller = await this.#identify();
      if (this.#handlers.call && !caller.scopes.includes('publish')) throw localError(403, 'missing_scope', NO_SCOPE);
      const channelName = await this.#store.channelName();
      if (this.#identifying !== attempt) return;
      this.#failures = 0;
      if (caller.fingerprint !== this.#member?.fingerprint) this.#join(caller, channelName);
    } catch (error) {
      if (this.#identifying !== attempt) return;
      if (!isTransient(error)) this.#leave();
      this.#timer = setTimeout(() => this.recheck(), retryDelay(this.#failures++));
      if (!this.#member) this.#handlers.error?.(error as Error);
    } finally {
      if (this.#identifying === attempt) this.#identifying = undefined;
    }
  }

  /** Whether the gateway still takes this tab for the user whose stream it is on. */
  async isSameCaller(): Promise<boolean> {
    const caller = await this.#identify().catch(() => undefined);
    const isSame = caller !== undefined && caller.fingerprint === this.#member?.fingerprint;
    if (!isSame) void this.recheck();
    return isSame;
  }

  #identify(): Promise<CallerInfo> {
    return this.#store.transport.json('me', { signal: AbortSignal.timeout(IDENTIFY_TIMEOUT_MS) });
  }

  #join(caller: CallerInfo, channelName: string): void {
    const { transport, options } = this.#store;
    const { fingerprint } = caller;
    this.#leave();
    this.#member = new StreamMember({
      transport,
      gateway: options.gateway,
      fingerprint,
      handlers: this.#handlers,
      onCredentialRefused: () => this.recheck(),
      onEvicted: () => this.rejoin(),
    });
    const channel = new BroadcastChannel(channelName);
    this.#presence = channel;
    channel.onmessage = ({ data }) => {
      if (!data) channel.postMessage(fingerprint);
      // Tabs share their cookies, so if a new tab has another user, this tab's may have changed too.
      else if (data !== fingerprint) void this.recheck();
    };
    channel.postMessage(fingerprint);
    this.#membership?.onJoin(this.#member.id, caller);
  }

  #leave(): void {
    if (this.#member) this.#membership?.onLeave();
    this.#member?.leave();
    this.#presence?.close();
    this.#member = this.#presence = undefined;
  }

  #stop(): void {
    clearTimeout(this.#timer);
    this.#identifying = undefined;
    this.#leave();
  }
}
