import { type ChildProcess, execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { settlesWithin } from '../../../kernel/timing.js';

const run = promisify(execFile);
const AFTER_END_OF_INPUT_MS = 500;
const AFTER_SIGTERM_MS = 2000;
const POLL_MS = 25;

type Process = Readonly<Record<'id' | 'parent' | 'group', number>>;

function toProcess([id, parent, group]: readonly unknown[]): Process {
  return { id: Number(id), parent: Number(parent), group: Number(group) };
}

function readLinuxProcess(id: string): Process[] {
  try {
    const stat = readFileSync(`/proc/${id}/stat`, 'latin1');
    // The name before them is in brackets, and may hold spaces.
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? [] : [toProcess([id, parent, group])];
  } catch {
    return [];
  }
}

/** Small containers have no `ps`, and macOS has no /proc. */
async function listProcesses(): Promise<Process[]> {
  if (process.platform === 'linux') {
    return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? readLinuxProcess(name) : []));
  }
  const { stdout } = await run('ps', ['-A', '-o', 'pid=,ppid=,pgid=']);
  return [...stdout.matchAll(/(\d+) +(\d+) +(\d+)/g)].map((match) => toProcess(match.slice(1)));
}

/** A command leads a process group, but what it starts (a browser, say) may lead one of its own. */
function addGroupsUnder(groups: Set<number>, processes: readonly Process[]): void {
  const family = new Set(processes.filter(({ group }) => groups.has(group)));
  for (const member of family) for (const other of processes) if (other.parent === member.id) family.add(other);
  for (const { group } of family) groups.add(group);
}

function signalGroups(groups: Iterable<number>, signal: NodeJS.Signals): void {
  for (const group of groups) {
    try {
      process.kill(-group, signal);
    } catch {
      // It has ended already.
    }
  }
}

/** Ends a command and all that it started: first by closing its input, then with SIGTERM, then with SIGKILL. */
export async function endProcessTree(child: ChildProcess, exited: Promise<void>): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  if (process.platform === 'win32') {
    if (child.exitCode === null) await run('taskkill', ['/pid', String(pid), '/T', '/F']).catch(() => {});
    return;
  }
  const groups = new Set([pid]);
  // Each check also finds what has been started since the last.
  const isAnyRunning = (): Promise<boolean> =>
    listProcesses().then(
      (processes) => {
        addGroupsUnder(groups, processes);
        return processes.some(({ group }) => groups.has(group));
      },
      () => true,
    );
  if (!(await isAnyRunning())) return;
  child.stdin?.end();
  await settlesWithin(exited, AFTER_END_OF_INPUT_MS);
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (!(await isAnyRunning())) return;
    signalGroups(groups, signal);
    for (const deadline = Date.now() + AFTER_SIGTERM_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      if (!(await isAnyRunning())) return;
    }
  }
}
