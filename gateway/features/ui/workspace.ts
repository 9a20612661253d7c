import type { ViewSnapshot } from '../../../core/view-wire.js';
import { uiSettings } from '../../config/ui-shape.js';
import { quote } from '../../kernel/errors.js';
import { KeyedMutex } from '../../kernel/keyed-mutex.js';
import type { Runtime } from '../../runtime.js';
import { AppFiles } from './files/app-files.js';
import type { Folder } from './files/folder.js';
import { install, isInstallNeeded } from './files/installer.js';
import { Logs } from './files/logs.js';
import { checkRoom, rootFor } from './files/user-folder.js';
import type { LocalServer } from './local-server.js';
import type { Standing, UiAnswer, UiRequest, ViewChange } from './requests.js';
import { LOST, type RunResult, Session } from './session.js';
import type { Themes } from './themes.js';

export const DEFAULT_BASE_DIR = '.ui';
/** On a hosted gateway, another replica may have to take up where this one left off. */
const BASE_DIR_RECORD = '.base-dir';
const MAX_REMEMBERED_ENDS = 20;

export interface Surroundings {
  readonly runtime: Runtime;
  readonly themes: Themes;
  /** Only in local mode. */
  readonly server?: LocalServer;
  countSessions(): number;
  announce(change: ViewChange): void;
}

interface Setup {
  readonly base: Folder;
  readonly logs: Logs;
  readonly files: AppFiles;
  readonly ownUrl?: string;
}

export function portOf(url: string | undefined): number | null {
  if (!url) return null;
  const { port, protocol } = new URL(url);
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

/** All that is one user's: their base folder and their sessions. */
export class Workspace {
  usedAt = Date.now();
  readonly sessions = new Map<string, Session>();
  /** Why each session that was stopped ended, until a call has been told. */
  private readonly ends = new Map<string, string>();
  private readonly turns = new KeyedMutex();
  private setup?: Setup;
  private isClosed = false;

  constructor(
    private readonly user: string,
    private readonly around: Surroundings,
  ) {}

  get standing(): Standing | null {
    const { setup, sessions, around } = this;
    if (!setup) return null;
    const baseDir = around.runtime.config.local ? setup.base.path : setup.base.name;
    return { baseDir, ownUrl: setup.ownUrl, sessions: sessions.size };
  }

  configure({ baseDir, gatewayUrl }: UiRequest<'configure'>): Promise<UiAnswer<'configure'>> {
    return this.inTurn(async () => {
      const { base } = await this.startAfresh(baseDir, gatewayUrl);
      return { ...(this.standing as Standing), installNeeded: await isInstallNeeded(base) };
    });
  }

  prepare({ session, gatewayUrl }: UiRequest<'prepare'>): Promise<Standing> {
    return this.inTurn(async () => {
      const setup = await this.ready(gatewayUrl);
      await this.refresh();
      const hasApps = setup.files.all.changes.some(([path]) => path.startsWith('apps/'));
      if (hasApps && !this.sessions.has(session)) this.startSession(session, setup);
      return this.standing as Standing;
    });
  }

  install({ force, gatewayUrl }: UiRequest<'install'>): Promise<UiAnswer<'install'>> {
    return this.inTurn(async () => install((await this.ready(gatewayUrl)).base, force));
  }

  async run(request: UiRequest<'run'>, signal: AbortSignal): Promise<RunResult> {
    const session = await this.sessionFor(request);
    const end = this.ends.get(request.session);
    this.ends.delete(request.session);
    const result = await session.run(request.code, signal);
    if (end) result.problems.unshift(`This is a new session, because the one before it was stopped: ${end}.`);
    return result;
  }

  async theme(request: UiRequest<'theme'>): Promise<object> {
    const { action, theme, app } = request;
    await this.inTurn(() => this.refresh());
    if (action === 'list') return this.themes().list();
    if (action === 'classes') return { ...(theme && { theme }), classes: this.themes().classes(theme) };
    const { views, apps } = await (await this.sessionFor(request)).audit(app ?? '');
    if (app !== undefined && views.length > 0) return { app, ...this.themes().audit(views, theme) };
    const known = apps.length > 0 ? `There are ${apps.join(', ')}.` : 'There is none yet.';
    throw new Error(`"app" must name a folder under apps/, or a path given to ui.app, that has views. ${known}`);
  }

  look({ session: name, has }: UiRequest<'look'>): ViewSnapshot | null {
    const session = this.sessions.get(name);
    if (!session) return has?.life === '' ? null : { life: '', revision: 0, stopped: this.ends.get(name) };
    session.usedAt = Date.now();
    const { state } = session;
    return has?.life === state.life && has.revision === state.revision ? null : state.snapshot();
  }

  close(reason: string): Promise<void> {
    this.isClosed = true;
    return this.turns.take('', () => this.stop(reason));
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.turns.take('', async () => {
      if (this.isClosed) throw new Error(`The session was closed. ${LOST}`);
      return work();
    });
  }

  private themes(problems?: string[]): Themes {
    return this.around.themes.with(this.setup?.files.all.changes ?? [], problems);
  }

  private async stop(reason: string): Promise<void> {
    const { setup } = this;
    this.setup = undefined;
    setup?.files.close();
    await Promise.all([...this.sessions.values()].map((session) => session.end(reason)));
    await Promise.all([setup?.logs.flush(), this.around.server?.stop()]);
  }

  private async startAfresh(baseDir: string | undefined, gatewayUrl: string | undefined): Promise<Setup> {
    const { runtime, server } = this.around;
    const { local } = runtime.config;
    const root = await rootFor(runtime.config, this.user);
    const base = await root.folder(baseDir ?? ((!local && (await root.read(BASE_DIR_RECORD))) || DEFAULT_BASE_DIR));
    if (!local && !(await base.stamp('mcp-port'))) await checkRoom(root);
    // First, so that a folder that cannot be used costs the user no session.
    await base.write('mcp-port', `${portOf(gatewayUrl) ?? ''}\n`);
    await this.stop('ui_configure started afresh');
    this.ends.clear();
    const logs = await Logs.open(base);
    const ownUrl = await server?.start();
    await base.write('ui-port', `${portOf(ownUrl ?? gatewayUrl) ?? ''}\n`);
    if (!local) await root.write(BASE_DIR_RECORD, base.name);
    const reload = (): Promise<void> => this.turns.take('', () => this.refresh());
    const files = new AppFiles(base, () => runtime.inBackground('Reloading views', reload()));
    this.setup = { base, logs, files, ownUrl };
    return this.setup;
  }

  private async ready(gatewayUrl: string | undefined): Promise<Setup> {
    return this.setup ?? this.startAfresh(undefined, gatewayUrl);
  }

  private async refresh(): Promise<void> {
    const scan = await this.setup?.files.scan();
    if (!scan || scan.changes.length + scan.problems.length === 0) return;
    const problems = [...scan.problems];
    // Only a theme that has changed is complained of again.
    this.around.themes.with(scan.changes, problems);
    const themes = this.themes();
    for (const session of this.sessions.values()) session.load({ ...scan, problems }, themes);
  }

  /** Files are read first, so that code sees a file that was saved a moment ago. */
  private sessionFor({ session: name, gatewayUrl }: UiRequest<'run' | 'theme'>): Promise<Session> {
    return this.inTurn(async () => {
      const setup = await this.ready(gatewayUrl);
      await this.refresh();
      return this.sessions.get(name) ?? this.startSession(name, setup);
    });
  }

  private startSession(name: string, { logs, files }: Setup): Session {
    const { user, around, sessions, ends } = this;
    const { timeLimitMs, memoryBytes, sessionsPerUser, sessions: mostInAll } = uiSettings(around.runtime.config);
    if (sessions.size >= sessionsPerUser) {
      const names = [...sessions.keys()].map(quote).join(', ');
      throw new Error(
        `You have ${sessionsPerUser} sessions, which is the limit (ui.sessionsPerUser). Use one of ${names}, or end them all with ui_configure.`,
      );
    }
    if (around.countSessions() >= mostInAll) {
      throw new Error(`The gateway runs ${mostInAll} Lua sessions, which is its limit (ui.sessions). Try again later.`);
    }
    const session = new Session(
      { timeLimitMs, memoryBytes },
      {
        onPatch: (patch) => around.announce({ user, session: name, patch }),
        onNotes({ printed, problems }) {
          logs.add('printed', name, printed);
          logs.add('problems', name, problems);
        },
        onEnd: (reason) => {
          sessions.delete(name);
          if (ends.size >= MAX_REMEMBERED_ENDS) ends.clear();
          // One that ends with its workspace is not missed.
          if (this.setup) ends.set(name, reason);
          logs.add('problems', name, [`The session was stopped: ${reason}.`]);
          around.announce({ user, session: name });
        },
      },
    );
    sessions.set(name, session);
    const problems = [...files.all.problems];
    session.load({ ...files.all, problems }, this.themes(problems));
    around.announce({ user, session: name });
    return session;
  }
}
