import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { LocalKey } from '../../gateway/store/encryption/local-key.js';

export const PROGRAM = fileURLToPath(new URL('../../dist/gateway/cli/main.js', import.meta.url));

export interface Running {
  child: ChildProcessWithoutNullStreams;
  stdout: string;
  stderr: string;
  /** The exit code, once all output is in. */
  ended: Promise<number | null>;
}

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // An orphan that nothing reaps stays a zombie.
    return !(existsSync('/proc/self') && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch {
    return false;
  }
}

export function waitFor<T>(condition: () => T | Promise<T>) {
  return vi.waitUntil(condition, { timeout: 40_000, interval: 25 });
}

/** A folder with a home of its own, in which `toolbay` runs. It goes, with its processes, when the test ends. */
export function sandbox() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'toolbay-cli-')));
  const home = join(root, 'home');
  const data = join(root, 'data');
  const env: Record<string, string> = {
    PATH: process.env.PATH ?? '',
    HOME: home,
    USERPROFILE: home,
    APPDATA: join(home, 'Roaming'),
    LOCALAPPDATA: join(home, 'Local'),
  };
  const started: Running[] = [];
  const path = (name: string) => join(root, name);
  const announced = (): { url: string; pid: number } | undefined => {
    try {
      return JSON.parse(readFileSync(join(data, 'gateway.json'), 'utf8'));
    } catch {
      return undefined;
    }
  };

  /** The credential that may do everything, in local mode. */
  const owner = () => LocalKey.open(data).credential('owner');

  function start(args: string[], more: Record<string, string> = {}): Running {
    const child = spawn(process.execPath, [PROGRAM, ...args], { cwd: root, env: { ...env, ...more } });
    const running: Running = { child, stdout: '', stderr: '', ended: once(child, 'close').then(([code]) => code) };
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
    started.push(running);
    return running;
  }

  onTestFinished(async () => {
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ ended }) => ended));
    const onDemand = announced()?.pid;
    // A gateway that was started on demand ends when its announcement is gone.
    rmSync(join(data, 'gateway.json'), { force: true });
    if (onDemand) await waitFor(() => !isAlive(onDemand));
    rmSync(root, { recursive: true, force: true });
  });

  return {
    root,
    home,
    data,
    env,
    path,
    start,
    announced,
    owner,
    /** `fetch` as the user's console would, in local mode. */
    fetch: (url: string, init: RequestInit = {}) =>
      fetch(url, { ...init, headers: { authorization: `Bearer ${owner()}`, ...init.headers } }),
    read: (name: string) => readFileSync(path(name), 'utf8'),
    write(name: string, content: string | Buffer | object): string {
      mkdirSync(dirname(path(name)), { recursive: true });
      const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
      writeFileSync(path(name), isRaw ? content : JSON.stringify(content, null, 2));
      return path(name);
    },
    async run(args: string[], more: Record<string, string> = {}) {
      const running = start(args, more);
      running.child.stdin.end();
      const code = await running.ended;
      return { code, stdout: running.stdout, stderr: running.stderr };
    },
    async serve(more: Record<string, string> = {}) {
      const running = start(['serve', '--data', data, '--port', '0'], more);
      await waitFor(() => running.stdout.includes('\n') || running.child.exitCode !== null);
      expect(running.stdout, running.stderr).toMatch(/^Toolbay listening on http:\/\/127\.0\.0\.1:\d+\n/);
      return Object.assign(running, { url: /http\S+/.exec(running.stdout)[0] });
    },
  };
}

export type Sandbox = ReturnType<typeof sandbox>;

/** An entry of `mcpServers` that runs family-server.mjs. */
export function familyServer(...args: string[]) {
  return { command: process.execPath, args: [fileURLToPath(new URL('./family-server.mjs', import.meta.url)), ...args] };
}
