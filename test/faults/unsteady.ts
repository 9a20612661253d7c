import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const SCRIPT = fileURLToPath(new URL('unsteady-server.mjs', import.meta.url));
export const TRANSPORTS = ['stdio', 'http', 'sse'];
export const API_KEY = 'sk-unsteady-0123456789';

/** A folder that lasts as long as the test. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'toolbay-faults-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A process that has ended but has not been reaped is not running. */
export function isRunning(pid) {
  try {
    if (process.platform === 'linux') return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
}

/** A server in a process of its own. Over stdio the gateway starts it; otherwise this does. */
export async function startUnsteady(name, transport) {
  const folder = temporaryFolder();
  const args = [SCRIPT, name, transport, folder];
  const file = (extension) => join(folder, `${name}.${extension}`);
  let child: ChildProcess | undefined;
  let port = 0;

  const server = {
    name,
    transport,
    /** Its entry in `mcpServers`. */
    config: { command: process.execPath, args, env: { API_KEY } },
    /** The values that it has noted under `start`, `initialize`, `call` or `cancelled`. */
    noted(what) {
      const lines = existsSync(file('log')) ? readFileSync(file('log'), 'utf8').split('\n').slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line)).flatMap(([kind, value]) => (kind === what ? [value] : []));
    },
    /** Lets a call of `hold` answer. */
    release: (word) => writeFileSync(join(folder, word), ''),
    async setFault(fault) {
      if (fault === 'refuse' && child) return server.kill();
      writeFileSync(file('next'), fault);
      renameSync(file('next'), file('fault'));
    },
    async heal() {
      if (existsSync(file('fault'))) {
        writeFileSync(file('next'), '');
        renameSync(file('next'), file('fault'));
      }
      if (transport === 'stdio' || (child && child.exitCode === null && child.signalCode === null)) return;
      child = spawn(process.execPath, [...args, String(port)], { stdio: ['pipe', 'pipe', 'ignore'] });
      port = Number(String(await once(child.stdout, 'data')));
      server.config = { type: transport, url: `http://127.0.0.1:${port}/mcp` };
    },
    signal(signal) {
      if (child) return child.kill(signal);
      const pid = server.noted('start').at(-1);
      try {
        if (pid) process.kill(pid, signal);
      } catch {
        // It has ended already.
      }
    },
    async kill() {
      const exited = child && child.exitCode === null && child.signalCode === null && once(child, 'exit');
      server.signal('SIGKILL');
      await exited;
    },
  };
  onTestFinished(() => child && server.kill());
  await server.heal();
  return server;
}

export const entriesOf = (servers) => Object.fromEntries(servers.map(({ name, config }) => [name, config]));
