import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface NginxSettings {
  /** The gateways' URLs. Requests go to each in turn. */
  upstreams: readonly string[];
  /** The sub-path that they are served under, such as `/toolbay`. */
  path?: string;
  /** More directives for the location. Buffering and all else that is not named is nginx's default. */
  directives?: string;
}

export interface Nginx {
  /** Where the gateway is, with the sub-path. */
  url: string;
  close(): Promise<void>;
}

/** nginx cannot be told to pick a port. */
async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function configOf(http: string): string {
  return `
    daemon off;
    master_process off;
    pid nginx.pid;
    error_log stderr;
    events {}
    http {
      access_log off;
      ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${use};`).join(' ')}
      ${http}
    }`;
}

export async function startNginx({ upstreams, path = '', directives = '' }: NginxSettings): Promise<Nginx> {
  const nginx = await startNginxWith(
    (address) => `
      upstream toolbay { ${upstreams.map((url) => `server ${new URL(url).host} max_fails=0;`).join(' ')} }
      server {
        listen ${address};
        location ${path}/ {
          proxy_pass http://toolbay/;
          proxy_set_header Host $http_host;
          ${directives}
        }
      }`,
  );
  return { ...nginx, url: nginx.url + path };
}

/** Runs the installed nginx as one process with a folder of its own. `httpFor` is given a loopback address to listen on. */
export async function startNginxWith(httpFor: (address: string) => string): Promise<Nginx> {
  const address = `127.0.0.1:${await freePort()}`;
  const config = configOf(httpFor(address));
  const folder = mkdtempSync(join(tmpdir(), 'toolbay-nginx-'));
  writeFileSync(join(folder, 'nginx.conf'), config);
  const env = { PATH: `${process.env.PATH}${delimiter}/usr/sbin` };
  const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  const child = spawn('nginx', args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let output = '';
  let hasEnded = false;
  child.stderr.on('data', (chunk) => {
    output += chunk;
  });
  const ended = once(child, 'close')
    .catch((error) => {
      output += error.message;
    })
    .then(() => {
      hasEnded = true;
      rmSync(folder, { recursive: true, force: true });
    });
  // It writes this file once it is listening.
  while (!existsSync(join(folder, 'nginx.pid'))) {
    if (hasEnded) throw new Error(`nginx did not start. Is it installed?\n${output}`);
    await sleep(10);
  }
  return {
    url: `http://${address}`,
    async close() {
      child.kill('SIGTERM');
      await ended;
    },
  };
}
