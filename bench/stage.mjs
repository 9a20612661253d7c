// Starts what is measured, each in a process of its own on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { signToken } from 'toolbay';
import { findBrowser } from '../scripts/find-browser.mjs';
import { connect } from './load.mjs';

export const SECRET = 'a-secret-for-the-benchmark-that-is-long-enough';
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const UPSTREAM = pathOf('programs/upstream.mjs');

export const STDIO_UPSTREAM = { command: process.execPath, args: [UPSTREAM, '--stdio'] };

export async function headersOf(user) {
  const token = await signToken({ secret: SECRET, user, scopes: ['read', 'switch', 'call'] });
  return { authorization: `Bearer ${token}` };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** All that one scenario starts, so that it can all be ended. */
export class Stage {
  #endings = [];

  onClose(end) {
    this.#endings.unshift(end);
  }

  async close() {
    for (const end of this.#endings.splice(0)) await end();
  }

  upstream(tools = 0) {
    return this.#start([UPSTREAM, '--tools', String(tools)]);
  }

  floor(upstream) {
    return this.#start([pathOf('programs/floor.mjs'), upstream.url]);
  }

  sdkGateway(upstream) {
    // Under load its client warns of listeners at each call, and printing that would slow it unfairly.
    return this.#start(['--no-warnings', pathOf('programs/sdk-gateway.mjs'), upstream.url]);
  }

  async mcpProxy() {
    const port = await freePort();
    const options = ['--host', '127.0.0.1', '--port', String(port), '--server', 'stream'];
    const command = ['--', STDIO_UPSTREAM.command, ...STDIO_UPSTREAM.args];
    const program = this.#spawn([pathOf('../node_modules/.bin/mcp-proxy'), ...options, ...command]);
    const url = `http://127.0.0.1:${port}/mcp`;
    program.child.stdout.resume();
    while (!(await fetch(url, { method: 'OPTIONS' }).catch(() => false))) {
      if (program.child.exitCode !== null) throw new Error('mcp-proxy did not start.');
      await sleep(50);
    }
    return { ...program, url };
  }

  /** `toolbay serve` as shipped, checking JWTs. Only the rate limit is raised. */
  toolbay(config, data = this.folder()) {
    const file = join(data, 'toolbay.json');
    writeFileSync(file, JSON.stringify({ auth: { secret: SECRET }, limits: { callsPerSecond: 1e6 }, ...config }));
    return this.#start([
      pathOf('../dist/gateway/cli/main.js'),
      'serve',
      '--config',
      file,
      '--data',
      data,
      '--port',
      '0',
    ]);
  }

  /** Opens a page with no driver attached: one would have every request reported to it, which is most of the time. */
  browser(url) {
    const profile = `--user-data-dir=${this.folder()}`;
    const quiet = [
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--no-proxy-server',
    ];
    const onlyLoopback = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';
    // Chromium does not start as root with its sandbox on.
    const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
    const args = ['--headless', ...asRoot, profile, ...quiet, onlyLoopback, url];
    const child = spawn(findBrowser(), args, { stdio: ['ignore', 'pipe', 'pipe'] });
    child.stdout.resume();
    child.stderr.resume();
    // Its pipes close with the last of its processes, which write to the profile until then.
    const closed = once(child, 'close');
    this.onClose(() => {
      child.kill();
      return closed;
    });
  }

  folder() {
    const folder = mkdtempSync(join(tmpdir(), 'toolbay-bench-'));
    this.onClose(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }

  /** Every client sends a token, whether or not it is read, so that the driver's work is the same for all. */
  async client({ url }, { user = 'bench', ...options } = {}) {
    const client = await connect(url, { headers: await headersOf(user), ...options });
    this.onClose(client.close);
    return client;
  }

  #spawn(args) {
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    createInterface({ input: child.stderr }).on(
      'line',
      (line) => line.includes('"level":"info"') || console.error(line),
    );
    const exited = once(child, 'exit');
    const stop = () => {
      child.kill();
      return exited;
    };
    this.onClose(stop);
    const residentMiB = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024;
    return { child, exited, stop, residentMiB };
  }

  async #start(args) {
    const program = this.#spawn(args);
    const failed = program.exited.then(() => Promise.reject(new Error(`${args[0]} ended before it was ready.`)));
    const [line] = await Promise.race([once(createInterface({ input: program.child.stdout }), 'line'), failed]);
    const origin = /http:\/\/[\d.:]+/.exec(line)[0];
    return { ...program, origin, url: `${origin}/mcp` };
  }
}
