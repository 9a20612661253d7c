import { uiSettings } from '../../config/ui-shape.js';
import { describeDuration, repeat } from '../../kernel/timing.js';
import type { Runtime } from '../../runtime.js';
import { USER_CHANGED, USER_ERASED } from '../../store/topics.js';
import { removeUserFolder } from './files/user-folder.js';
import type { LocalServer } from './local-server.js';
import type { UiRequest, ViewChange } from './requests.js';
import { Themes } from './themes.js';
import { Workspace, type WorkspaceContext } from './workspace.js';

const MAX_SWEEP_INTERVAL_MS = 60_000;

/** The workspaces that this replica holds. */
export class Workspaces {
  private readonly byUser = new Map<string, Workspace>();
  private readonly context: WorkspaceContext;
  private readonly stopSweeping: () => void;

  constructor(
    private readonly runtime: Pick<Runtime, 'config' | 'bus' | 'store' | 'inBackground'>,
    server: LocalServer | undefined,
    announce: (change: ViewChange) => void,
  ) {
    const countSessions = (): number => [...this.byUser.values()].reduce((sum, { sessions }) => sum + sessions.size, 0);
    this.context = { runtime, server, announce, countSessions, themes: Themes.bundled() };
    this.stopSweeping = repeat(
      () => Math.min(uiSettings(runtime.config).idleMs, MAX_SWEEP_INTERVAL_MS),
      () => this.sweep(),
    );
    runtime.bus.subscribe(USER_CHANGED, ({ user }) => this.checkUser(user));
    runtime.bus.subscribe(USER_ERASED, async ({ user }) => {
      await this.release(user, 'its user was erased');
      await removeUserFolder(runtime.config, user);
    });
  }

  get users(): string[] {
    return [...this.byUser.keys()];
  }

  has(user: string): boolean {
    return this.byUser.has(user);
  }

  claim(user: string): void {
    if (!this.has(user)) this.byUser.set(user, new Workspace(user, this.context));
  }

  /** For a user with no workspace here, it answers as an empty one does. */
  async perform(request: UiRequest, signal: AbortSignal): Promise<unknown> {
    const workspace = this.byUser.get(request.user) ?? new Workspace(request.user, this.context);
    workspace.usedAt = Date.now();
    // TypeScript cannot tell that each kind of request goes to its own method.
    return workspace[request.kind](request as never, signal);
  }

  async close(): Promise<void> {
    this.stopSweeping();
    await Promise.all(this.users.map((user) => this.release(user, 'the gateway is shutting down')));
  }

  async release(user: string, reason: string): Promise<void> {
    const workspace = this.byUser.get(user);
    this.byUser.delete(user);
    await workspace?.close(reason);
  }

  private async checkUser(user: string): Promise<void> {
    const record = this.has(user) ? await this.runtime.store.users.find(user) : undefined;
    if (record?.disabled) await this.release(user, 'its user was disabled');
  }

  private sweep(): void {
    const { runtime } = this;
    const { idleMs } = uiSettings(runtime.config);
    const reason = `nothing used it for ${describeDuration(idleMs)} (ui.idleMs)`;
    const before = Date.now() - idleMs;
    for (const [user, workspace] of this.byUser) {
      // A local workspace stays, to keep its port. A hosted one stays for a while, to say why its sessions ended.
      if (!runtime.config.local && workspace.sessions.size === 0 && workspace.usedAt < before - idleMs) {
        runtime.inBackground('Closing a UI workspace', this.release(user, reason));
      }
      for (const session of workspace.sessions.values()) {
        if (!session.isBusy && session.usedAt < before) runtime.inBackground('Ending a session', session.end(reason));
      }
    }
  }
}
