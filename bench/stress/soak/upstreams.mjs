import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startProgram } from '../program.mjs';

const HTTP = fileURLToPath(new URL('servers/http.mjs', import.meta.url));
const STDIO = fileURLToPath(new URL('servers/stdio.mjs', import.meta.url));
const DOWN_MS = 1500;
/** How long the gateway may take to notice that a server has gone. */
const GRACE_MS = 1000;

/** The soak's servers, and when each was last down. */
export class Upstreams {
  #http;
  #upSince = { http: 0, shared: 0, private: 0 };

  static async start(stage) {
    const upstreams = new Upstreams();
    upstreams.faultFile = join(stage.folder(), 'faults');
    writeFileSync(upstreams.faultFile, '');
    upstreams.#http = await startProgram([HTTP, upstreams.faultFile, '0']);
    stage.onClose(() => upstreams.#http.stop());
    return upstreams;
  }

  get origin() {
    return this.#http.origin;
  }

  get config() {
    const command = (session) => ({ command: process.execPath, args: [STDIO, this.faultFile, session], session });
    return {
      ...Object.fromEntries(['modern', 'sessions', 'sse'].map((kind) => [kind, { url: `${this.origin}/${kind}` }])),
      shared: command('shared'),
      private: command('user'),
    };
  }

  /** What the servers saw that they never should. */
  get faults() {
    return readFileSync(this.faultFile, 'utf8').split('\n').filter(Boolean);
  }

  /** Undefined while the HTTP servers are down. */
  async countSessions() {
    return (await this.#http.report().catch(() => undefined))?.sessions;
  }

  /** Whether a call to a server, begun at `time`, has an excuse to fail. */
  wasDownSince(server, time) {
    return (this.#upSince[server] ?? this.#upSince.http) + GRACE_MS > time;
  }

  async whileDown(server, outage) {
    this.#upSince[server] = Infinity;
    await outage();
    this.#upSince[server] = Date.now();
  }

  crashHttp() {
    return this.whileDown('http', async () => {
      await this.#http.stop('SIGKILL');
      await sleep(DOWN_MS);
      this.#http = await startProgram([HTTP, this.faultFile, new URL(this.origin).port]);
    });
  }
}
