import { randomUUID } from 'node:crypto';
import { ViewState } from '../../../core/view-state.js';
import type { ViewInputs, ViewPatch, ViewReceipt } from '../../../core/view-wire.js';
import { describeDuration } from '../../kernel/timing.js';
import type { Scan } from './files/app-files.js';
import { UI_LIMITS } from './limits.js';
import { LuaThread } from './lua-thread.js';
import type { Themes } from './themes.js';
import type { CallStep, Outcome, WorkerSettings } from './worker/messages.js';

const MAX_UNREAD_LINES = 200;

export const STATE_LOST =
  'Its variables, presenters, timers, queued events and the views made with ui.view are lost; files are not. The next ui_run starts a new session and loads them again.';
export const SESSION_ENDED: ViewReceipt = { revision: 0, error: 'That was meant for a session that has ended.' };

type SessionOutput = Pick<Outcome, 'printed' | 'problems'>;
export type RunResult = ({ json: string } | { error: string }) & SessionOutput;

interface SessionListeners {
  onPatch(patch: ViewPatch): void;
  onOutput(output: SessionOutput): void;
  onEnd(reason: string): void;
}

interface Call {
  finish(end: { json: string } | { error: string }): void;
  readonly deadline: number;
  timer?: NodeJS.Timeout;
  /** Cancels the queued task that would end its wait. */
  waiting?: AbortController;
}

/** One Lua state, the calls that run or wait in it, and a copy of what it shows. */
export class LuaSession {
  readonly state = new ViewState({ life: randomUUID(), revision: 0 });
  usedAt = Date.now();
  private readonly thread: LuaThread;
  private readonly calls = new Map<number, Call>();
  private unread: SessionOutput = { printed: [], problems: [] };
  private themes?: Themes;
  private callCount = 0;
  private timer?: NodeJS.Timeout;
  private endReason?: string;

  constructor(
    settings: WorkerSettings,
    private readonly listeners: SessionListeners,
  ) {
    this.thread = new LuaThread(settings, {
      onOutcome: (outcome) => this.handleOutcome(outcome),
      onFailure: (reason) => void this.end(reason),
    });
  }

  get isBusy(): boolean {
    return this.calls.size > 0;
  }

  run(code: string, signal: AbortSignal): Promise<RunResult> {
    this.thread.checkBacklog();
    const id = ++this.callCount;
    return new Promise((resolve) => {
      const cancel = (): void => {
        this.removeCall(id);
        resolve({ error: 'The call was cancelled.', printed: [], problems: [] });
        void this.thread.perform({ kind: 'drop', call: id });
      };
      const finish: Call['finish'] = (end) => {
        signal.removeEventListener('abort', cancel);
        this.removeCall(id);
        resolve({ ...end, ...this.unread });
        this.unread = { printed: [], problems: [] };
      };
      if (this.endReason) return finish({ error: this.stoppedMessage });
      if (signal.aborted) return cancel();
      this.calls.set(id, { finish, deadline: Date.now() + UI_LIMITS.waitMs });
      signal.addEventListener('abort', cancel);
      void this.thread.perform({ kind: 'run', call: id, code }, signal);
    });
  }

  async input({ life, inputs }: ViewInputs): Promise<ViewReceipt> {
    if (life !== this.state.life) return SESSION_ENDED;
    this.thread.checkBacklog();
    this.usedAt = Date.now();
    const outcome = await this.thread.perform({ kind: 'input', inputs });
    return outcome ? { revision: this.state.revision, error: outcome.inputError } : SESSION_ENDED;
  }

  /** Every later task sees these files. */
  load({ changes, problems }: Scan, themes: Themes): void {
    this.themes = themes;
    this.addOutput({ printed: [], problems });
    const files = changes.filter(([path]) => !path.endsWith('.css'));
    void this.thread.perform({ kind: 'files', files, themes: themes.names });
  }

  async audit(app: string): Promise<NonNullable<Outcome['audit']>> {
    this.thread.checkBacklog();
    const audit = (await this.thread.perform({ kind: 'audit', app }))?.audit;
    if (!audit) throw new Error(this.endReason ? this.stoppedMessage : 'The views could not be read.');
    return audit;
  }

  end(reason: string): Promise<void> {
    if (!this.endReason) {
      this.endReason = reason;
      clearTimeout(this.timer);
      this.listeners.onEnd(reason);
      for (const call of this.calls.values()) call.finish({ error: this.stoppedMessage });
    }
    return this.thread.end();
  }

  private get stoppedMessage(): string {
    return `The session was stopped: ${this.endReason}. ${STATE_LOST}`;
  }

  private removeCall(id: number): void {
    clearTimeout(this.calls.get(id)?.timer);
    this.calls.delete(id);
    this.usedAt = Date.now();
  }

  private addOutput(output: SessionOutput): void {
    this.listeners.onOutput(output);
    for (const kind of ['printed', 'problems'] as const) {
      this.unread[kind] = [...this.unread[kind], ...output[kind]].slice(-MAX_UNREAD_LINES - 1);
    }
  }

  private handleOutcome(outcome: Outcome): void {
    this.addOutput(outcome);
    if (outcome.fatal) return void this.end(outcome.fatal);
    const theme = this.themes?.cssOf(outcome.theme);
    const changes = { ...outcome.patch, theme: theme === this.state.theme ? undefined : theme };
    if (Object.values(changes).some((change) => change !== undefined)) {
      const patch = { ...changes, life: this.state.life, revision: this.state.revision + 1 };
      this.state.apply(patch);
      this.listeners.onPatch(patch);
    }
    for (const step of outcome.steps) this.handleStep(step);
    clearTimeout(this.timer);
    if (outcome.nextTimerMs === undefined) return;
    const runTimers = (): unknown => this.thread.perform({ kind: 'timers' });
    this.timer = setTimeout(runTimers, Math.min(outcome.nextTimerMs, UI_LIMITS.waitMs)).unref();
  }

  private handleStep({ call: id, ...step }: CallStep): void {
    const call = this.calls.get(id);
    if (!call) return;
    clearTimeout(call.timer);
    call.waiting?.abort();
    if ('error' in step) this.listeners.onOutput({ printed: [], problems: [step.error] });
    const leftMs = call.deadline - Date.now();
    if (!('waitMs' in step)) call.finish(step);
    else if (leftMs > 0) {
      // An event may wake the call while this task is queued. The signal keeps it from ending the call's next wait.
      call.waiting = new AbortController();
      const { signal } = call.waiting;
      const wake = (): unknown => this.thread.perform({ kind: 'wake', call: id }, signal);
      call.timer = setTimeout(wake, Math.min(step.waitMs, leftMs));
    } else {
      void this.thread.perform({ kind: 'drop', call: id });
      call.finish({ error: `One call may wait for ${describeDuration(UI_LIMITS.waitMs)} in all.` });
    }
  }
}
