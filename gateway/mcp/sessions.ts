import { randomUUID } from 'node:crypto';
import type { View } from '../catalog/view.js';
import type { EventStream } from '../http/event-stream.js';
import { MESSAGES_MISSED } from '../kernel/bus.js';
import { GatewayError } from '../kernel/errors.js';
import { LIST_KINDS } from '../protocol/revisions.js';
import type { Runtime } from '../runtime.js';
import type { McpClient } from '../sources/source.js';
import { rereadEach } from '../store/rereading.js';
import type { SessionState } from '../store/store.js';
import { ClientSession, SessionClient } from './client-session.js';
import { IS_SESSION_BUSY, SEND_TO_SESSION, SESSION_CHANGED, SESSION_LISTENS, SESSION_MESSAGE } from './topics.js';

/** An unused session leaves memory after this, and is read from the store if its client returns. */
const IN_MEMORY_MS = 10 * 60_000;
const LONGEST_SWEEP_MS = 60_000;

/** Legacy clients' sessions. */
export class Sessions {
  private readonly loaded = new Map<string, ClientSession>();
  private readonly withRoots = new Map<string, Set<ClientSession>>();
  private readonly sweeper: NodeJS.Timeout;
  private sweptAt = Date.now();

  constructor(
    private readonly runtime: Runtime,
    private readonly onEnded: (id: string) => void,
  ) {
    const sweepMs = Math.min(LONGEST_SWEEP_MS, runtime.config.limits.sessionIdleMs / 4);
    this.sweeper = setInterval(() => runtime.inBackground('Expiring MCP sessions', this.sweep()), sweepMs).unref();
    runtime.bus.subscribe(SESSION_MESSAGE, ({ id, message }) => void this.loaded.get(id)?.accept(message));
    runtime.bus.subscribe(SESSION_CHANGED, ({ id }) => this.reread(id));
    runtime.bus.subscribe(MESSAGES_MISSED, () => rereadEach(this.loaded.keys(), (id) => this.reread(id)));
    runtime.bus.subscribe(SESSION_LISTENS, ({ id, instanceId }) => {
      if (instanceId !== runtime.instanceId) this.loaded.get(id)?.detach();
    });
    runtime.bus.answer(IS_SESSION_BUSY, ({ id }) => this.loaded.get(id)?.isBusy || undefined);
    runtime.bus.answer(SEND_TO_SESSION, ({ id, text, isSkippable }) => {
      const session = this.loaded.get(id);
      return (isSkippable ? session?.offer(text) : session?.send(text)) || undefined;
    });
  }

  async create(view: View, greeted: SessionState): Promise<ClientSession> {
    const { user, profile: bound } = view.caller;
    // A token carries its own profile, and follows it to a new name.
    const state = { ...greeted, profile: bound === undefined ? view.pinnedName : undefined };
    await this.makeRoom(user);
    const id = randomUUID();
    await this.runtime.store.sessions.add({ id, user, state, usedAt: Date.now() });
    return this.keep(new ClientSession(id, view, state, this.runtime.bus));
  }

  /** The profile that a session is pinned to. Synchronous for one that is in memory. */
  pinOf(id: string, user: string): string | undefined | Promise<string | undefined> {
    const session = this.loaded.get(id);
    if (session) return session.view.caller.user === user ? session.state.profile : undefined;
    return this.runtime.store.sessions
      .find(id)
      .then((record) => (record?.user === user ? record.state.profile : undefined));
  }

  /** Synchronous for a session that is in memory. */
  belongsTo(id: string, user: string): boolean | Promise<boolean> {
    const session = this.loaded.get(id);
    if (session) return session.view.caller.user === user;
    return this.runtime.store.sessions.find(id).then((record) => record?.user === user);
  }

  /** Another user's session does not exist, as far as this caller can tell. */
  find(id: string, view: View): ClientSession | undefined | Promise<ClientSession | undefined> {
    const session = this.loaded.get(id);
    if (!session) return this.load(id, view);
    const { user, org } = session.view.caller;
    if (user !== view.caller.user || org !== view.caller.org) return undefined;
    if (session.view.inventory !== view.inventory || session.view.pinnedName !== view.pinnedName)
      session.changeView(view);
    session.usedAt = Date.now();
    return session;
  }

  async update(session: ClientSession, changes: Partial<SessionState>): Promise<void> {
    session.state = { ...session.state, ...changes };
    if (!this.loaded.has(session.id)) return;
    this.noteRoots(session);
    await this.runtime.store.sessions.update(session.id, session.state);
    await this.runtime.bus.publish(SESSION_CHANGED, { id: session.id });
  }

  /** A session has one standing stream, on whichever replica. */
  async attach(session: ClientSession, stream: EventStream): Promise<void> {
    const { bus, instanceId } = this.runtime;
    session.attach(stream);
    // Waited for, or it could arrive after the client's next stream and end that one.
    await bus.publish(SESSION_LISTENS, { id: session.id, instanceId }).catch(() => stream.close());
  }

  isListening(id: string): boolean {
    return this.loaded.get(id)?.isListening === true;
  }

  async end(id: string): Promise<void> {
    await this.runtime.store.sessions.remove(id);
    await this.runtime.bus.publish(SESSION_CHANGED, { id });
  }

  /** The user's client that has roots and is listening, if there is exactly one. */
  findRootsClient(user: string): McpClient | undefined {
    const [only, another] = [...(this.withRoots.get(user) ?? [])].filter((session) => session.isListening);
    return only && !another ? new SessionClient(only) : undefined;
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    await this.saveUse().finally(() => {
      for (const session of this.loaded.values()) this.unload(session);
    });
  }

  private keep(session: ClientSession): ClientSession {
    this.loaded.set(session.id, session);
    this.noteRoots(session);
    return session;
  }

  private noteRoots(session: ClientSession): void {
    const { user } = session.view.caller;
    if (session.state.capabilities.roots === undefined) return;
    this.withRoots.set(user, (this.withRoots.get(user) ?? new Set<ClientSession>()).add(session));
  }

  private unload(session: ClientSession): void {
    const { user } = session.view.caller;
    this.loaded.delete(session.id);
    if (this.withRoots.get(user)?.delete(session) && this.withRoots.get(user)?.size === 0) this.withRoots.delete(user);
    session.close();
  }

  private async load(id: string, view: View): Promise<ClientSession | undefined> {
    const record = await this.runtime.store.sessions.find(id);
    if (record?.user !== view.caller.user) return undefined;
    if (this.loaded.has(id)) return this.find(id, view);
    const session = new ClientSession(id, view, record.state, this.runtime.bus);
    // Nobody here was watching for this client, so anything may have changed.
    for (const kind of LIST_KINDS) session.missed.add(kind);
    return this.keep(session);
  }

  private async reread(id: string): Promise<void> {
    const session = this.loaded.get(id);
    if (!session) return;
    const record = await this.runtime.store.sessions.find(id);
    if (!record) {
      this.unload(session);
      return this.onEnded(id);
    }
    session.state = record.state;
    session.feed.restore(record.state.subscriptions);
  }

  /** Most clients never end their sessions, so at the limit an idle one gives way. */
  private async makeRoom(user: string): Promise<void> {
    const most = this.runtime.config.limits.sessionsPerUser;
    const ids = await this.runtime.store.sessions.idsOf(user);
    if (ids.length < most) return;
    const usedAt = (id: string): number => this.loaded.get(id)?.usedAt ?? 0;
    const excess = ids.length - most + 1;
    const idle: string[] = [];
    for (const id of ids.filter((id) => !this.loaded.get(id)?.isBusy).sort((a, b) => usedAt(a) - usedAt(b))) {
      if (idle.length < excess && !(await this.runtime.bus.ask(IS_SESSION_BUSY, { id }))) idle.push(id);
    }
    if (idle.length < excess) {
      const message = `You have ${most} MCP sessions in use, which is the limit (limits.sessionsPerUser).`;
      throw new GatewayError('too_many_requests', message, { headers: { 'retry-after': '5' } });
    }
    for (const id of idle) await this.end(id);
  }

  /** Uses are written in batches, off the path of a call. */
  private async saveUse(): Promise<void> {
    const since = this.sweptAt;
    this.sweptAt = Date.now();
    const used = [...this.loaded.values()].filter((session) => session.isBusy || session.usedAt >= since);
    if (used.length > 0)
      await this.runtime.store.sessions.touch(
        used.map(({ id }) => id),
        this.sweptAt,
      );
  }

  private async sweep(): Promise<void> {
    const { store, bus, config } = this.runtime;
    await this.saveUse();
    const now = Date.now();
    for (const session of this.loaded.values())
      if (!session.isBusy && now - session.usedAt > IN_MEMORY_MS) this.unload(session);
    for (const id of await store.sessions.removeUnusedSince(now - config.limits.sessionIdleMs)) {
      await bus.publish(SESSION_CHANGED, { id });
    }
  }
}
