import type { Reply } from '../../../protocol/messages.js';
import type { Runtime } from '../../../runtime.js';
import type { ResourceListener } from '../../source.js';
import type { SessionHolder } from './session-holder.js';

/** The resources that clients have subscribed to over one connection. The subscriptions outlast its sessions. */
export class ResourceSubscriptions {
  private readonly byUri = new Map<string, Set<ResourceListener>>();
  private hasHadSession = false;

  constructor(
    private readonly runtime: Pick<Runtime, 'config'>,
    private readonly sessions: SessionHolder,
  ) {}

  get isEmpty(): boolean {
    return this.byUri.size === 0;
  }

  add(uri: string, listener: ResourceListener): Promise<Reply> {
    this.byUri.set(uri, (this.byUri.get(uri) ?? new Set<ResourceListener>()).add(listener));
    return this.sessions.use((session) =>
      session.setSubscribed(uri, true, this.runtime.config.limits.connectTimeoutMs),
    );
  }

  remove(uri: string, listener: ResourceListener): void {
    const listeners = this.byUri.get(uri);
    if (!listeners?.delete(listener) || listeners.size > 0) return;
    this.byUri.delete(uri);
    this.send(uri, false);
  }

  /** Subscribes a new session to what the last one had. The first is subscribed by the `add` that waits for it. */
  handleOpened(): void {
    if (this.hasHadSession) for (const uri of this.byUri.keys()) this.send(uri, true);
    this.hasHadSession = true;
  }

  /** An update may be about a part of the resource that was subscribed to. */
  handleUpdate(params: Parameters<ResourceListener>[0]): void {
    const { uri } = params;
    for (const [watched, listeners] of this.byUri) {
      const matches = uri.startsWith(watched) && (uri === watched || /[/?#]/.test(uri.substr(watched.length - 1, 2)));
      if (matches) for (const listener of listeners) listener(params);
    }
  }

  private send(uri: string, isSubscribed: boolean): void {
    this.sessions.current
      ?.setSubscribed(uri, isSubscribed, this.runtime.config.limits.connectTimeoutMs)
      .catch(() => {});
  }
}
