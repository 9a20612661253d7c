import { readFileSync } from 'node:fs';
import { isAppPath } from '../../../../core/view-rules.js';
import { packageFile } from '../../../kernel/package-files.js';
import { describeDuration } from '../../../kernel/timing.js';
import { GUIDE_FILE } from '../files/bundle.js';
import { UI_LIMITS } from '../limits.js';
import { LuaState } from './lua-state.js';
import type { CallStep, Outcome, Task, WorkerSettings } from './messages.js';
import { ViewRegistry } from './view-registry.js';

/** Each may use those before it. */
const MODULES = ['json', 'sandbox', 'notes', 'views', 'store', 'events', 'timers', 'files', 'api', 'tasks'];
/** Past this share of the memory limit, Lua could not even load the code that would free some. */
const FULL_SHARE = 0.9;
/** Drawing and reporting may go this far past the limit, so that they still work when Lua has used it up. */
const HEADROOM_BYTES = 4 * 1024 * 1024;

/** Timers may keep the thread busy for a quarter of the time. */
const REST_PER_WORK = 3;

type Answer<Value> = { value: Value } | { error: string };
type Report = Omit<Outcome, 'steps' | 'patch'> & { ready: number[] };

function runtimeScript(): string {
  const modules = MODULES.map((name) => {
    const code = readFileSync(packageFile(`gateway/features/ui/lua/${name}.lua`), 'utf8');
    return `runtime.${name} = (function(...) ${code}\nend)(runtime)`;
  });
  return `local runtime = {}; runtime.libraries, runtime.host = ...\n${modules.join('\n')}\nreturn runtime.tasks`;
}

/** Runs a session's tasks in its Lua state, and explains the failures that Lua's limits cause. */
export class Interpreter {
  private readonly views = new ViewRegistry();
  /** The time that each waiting call has used, so that a loop around `ui.wait` is not endless either. */
  private readonly spentMs = new Map<number, number>();
  private lua!: LuaState;
  private restUntil = 0;

  private constructor(
    private readonly settings: WorkerSettings,
    private readonly onEnter: () => void,
  ) {}

  static async open(settings: WorkerSettings, onEnter: () => void): Promise<Interpreter> {
    const opened = new Interpreter(settings, onEnter);
    const ask = (question: string): string => JSON.stringify(opened.answer(JSON.parse(question)) ?? null);
    opened.lua = await LuaState.open(runtimeScript(), ask);
    return opened;
  }

  perform(task: Task): Outcome {
    const outcome: Outcome = { steps: [], patch: {}, printed: [], problems: [] };
    const startedAt = performance.now();
    this.start(task, outcome);
    // A call that is woken may emit an event that wakes another.
    for (let ready = this.report(outcome); ready.length > 0; ready = this.report(outcome)) {
      for (const call of ready) outcome.steps.push(this.step({ kind: 'wake', call }));
    }
    const drawn = this.enter<Outcome['patch']>({ kind: 'draw' }, { extraBytes: HEADROOM_BYTES });
    if ('error' in drawn) outcome.problems.push(`The views could not be drawn. ${drawn.error}`);
    else {
      this.enter({ kind: 'commit' }, { extraBytes: HEADROOM_BYTES });
      // New templates wait for a drawing that uses them.
      outcome.patch = { ...drawn.value, templates: this.views.takeChanges() };
    }
    this.report(outcome);
    if (this.isFull) this.enter({ kind: 'collect' }, { extraBytes: HEADROOM_BYTES });
    if (this.isFull) outcome.fatal = `Lua holds all of its ${this.memoryLimit} of memory`;
    const now = performance.now();
    if (task.kind === 'timers') this.restUntil = now + (now - startedAt) * REST_PER_WORK;
    if (outcome.nextTimerMs !== undefined) outcome.nextTimerMs = Math.max(outcome.nextTimerMs, this.restUntil - now);
    return outcome;
  }

  private get isFull(): boolean {
    return this.lua.usedBytes > this.settings.memoryBytes * FULL_SHARE;
  }

  private get memoryLimit(): string {
    return `${Math.round(this.settings.memoryBytes / 2 ** 20)} MiB`;
  }

  private get timeoutMessage(): string {
    const limit = describeDuration(this.settings.timeLimitMs);
    return `stopped after ${limit} (ui.timeLimitMs). Is a loop endless? The session's state is kept.`;
  }

  private start(task: Task, outcome: Outcome): void {
    if (task.kind === 'run' || task.kind === 'wake') outcome.steps.push(this.step(task));
    else if (task.kind === 'audit') {
      const found = this.enter<{ views: string[]; apps: string[] }>(task);
      if ('value' in found) outcome.audit = { ...found.value, views: this.views.describe(found.value.views) };
    } else if (task.kind === 'files') {
      // Each has a time limit of its own, so that one that loops keeps no other from loading.
      const paths = this.enter<string[]>(task);
      if ('error' in paths) outcome.problems.push(paths.error);
      for (const path of 'value' in paths ? paths.value : []) {
        const loaded = this.enter({ kind: 'load', path });
        if ('error' in loaded) outcome.problems.push(loaded.error);
      }
    } else {
      if (task.kind === 'drop') this.spentMs.delete(task.call);
      const done = this.enter(task);
      if ('error' in done) outcome.problems.push(done.error);
      if ('error' in done && task.kind === 'input') outcome.inputError = done.error;
    }
  }

  private step(task: Task & { call: number }): CallStep {
    const { call } = task;
    const spentMs = this.spentMs.get(call) ?? 0;
    if (spentMs >= this.settings.timeLimitMs) {
      this.spentMs.delete(call);
      this.enter({ kind: 'drop', call });
      return { call, error: this.timeoutMessage };
    }
    const startedAt = performance.now();
    const answer = this.enter<{ json: string } | { waitMs: number }>(task, { spentMs });
    const step = 'error' in answer ? answer : answer.value;
    if ('waitMs' in step) this.spentMs.set(call, spentMs + performance.now() - startedAt);
    else this.spentMs.delete(call);
    return { call, ...step };
  }

  private report(outcome: Outcome): number[] {
    const answer = this.enter<Report>({ kind: 'report' }, { extraBytes: HEADROOM_BYTES });
    if ('error' in answer) {
      outcome.fatal = answer.error;
      return [];
    }
    const { printed, problems, ready, theme, nextTimerMs } = answer.value;
    outcome.printed.push(...printed);
    outcome.problems.push(...problems);
    Object.assign(outcome, { theme, nextTimerMs });
    return ready;
  }

  private enter<Value>(request: object, { spentMs = 0, extraBytes = 0 } = {}): Answer<Value> {
    const { timeLimitMs, memoryBytes } = this.settings;
    this.onEnter();
    const entry = this.lua.enter(JSON.stringify(request), timeLimitMs - spentMs, memoryBytes + extraBytes);
    const noMemory = { error: `Stopped: Lua needs more than its ${this.memoryLimit} of memory (ui.memoryBytes).` };
    if ('answer' in entry) {
      const answer: Answer<Value> = JSON.parse(entry.answer);
      return 'error' in answer && answer.error.endsWith('not enough memory') ? noMemory : answer;
    }
    if (entry.failure === 'memory') return noMemory;
    if (entry.failure === 'error') return { error: entry.where.slice(0, 1000) };
    const where = entry.where.startsWith('[runtime]') ? '' : entry.where;
    return { error: where + this.timeoutMessage };
  }

  private answer([question, name, source, html]: [string, string, string, string]): unknown {
    if (question === 'limits') return UI_LIMITS;
    if (question === 'now') return Math.round(performance.now());
    if (question === 'guide') return readFileSync(GUIDE_FILE, 'utf8');
    if (question === 'isAppPath') return isAppPath(name);
    if (question === 'proposeView') return this.views.propose(name, source, html);
    return question === 'acceptView' ? this.views.accept(name) : this.views.remove(name);
  }
}
