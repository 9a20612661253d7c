// A real editor: code-server on loopback, with all that it writes in one temporary folder.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { findOnPath } from '../../scripts/find-browser.mjs';

const QUIET = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'remote.autoForwardPorts': false,
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  // A tooltip would cover what the next click is for.
  'workbench.hover.delay': 1_000_000,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
};

function findEditor(): string {
  const named = process.env.TOOLBAY_EDITOR;
  const path = named && existsSync(named) ? named : findOnPath([named || 'code-server']);
  if (path) return path;
  const cause = named ? `TOOLBAY_EDITOR is "${named}", which is not a program` : 'code-server is not on the PATH';
  throw new Error(
    `${cause}. Run "micromamba create -p DIR -c conda-forge code-server" and set TOOLBAY_EDITOR to DIR/bin/code-server.`,
  );
}

export function prepareEditor(home: string) {
  const program = findEditor();
  const [user, machine, empty] = ['User', 'Machine', 'empty'].map((name) => join(home, 'data', name));
  for (const folder of [user, machine, empty]) mkdirSync(folder, { recursive: true });
  // conda-forge's launcher takes the first Node on the PATH, and needs its own. An empty gallery is never asked.
  const env = {
    HOME: home,
    TMPDIR: home,
    PATH: dirname(program) + delimiter + process.env.PATH,
    EXTENSIONS_GALLERY: '{}',
  };
  const folders = ['--user-data-dir', join(home, 'data'), '--extensions-dir', join(home, 'extensions')];
  writeFileSync(join(user, 'settings.json'), JSON.stringify(QUIET));
  writeFileSync(join(machine, 'settings.json'), '{}');
  return {
    user,
    /** For settings of the scope `machine`, which a served editor keeps apart from the user's. */
    configureMachine: (settings: object) => writeFileSync(join(machine, 'settings.json'), JSON.stringify(settings)),
    install: (vsix: string) => promisify(execFile)(program, [...folders, '--install-extension', vsix], { env }),
    async start() {
      const off = ['telemetry', 'update-check', 'proxy', 'workspace-trust'].map((name) => `--disable-${name}`);
      // Without its own languages and Git, which would only slow each window's start.
      const args = [
        ...folders,
        '--builtin-extensions-dir',
        empty,
        '--bind-addr',
        '127.0.0.1:0',
        '--auth',
        'none',
        ...off,
      ];
      // A group of its own, so that its extension hosts end with it.
      const child = spawn(program, args, { env, detached: true });
      const exited = once(child, 'exit');
      let log = '';
      const url = await new Promise<string>((resolve, reject) => {
        for (const stream of [child.stdout, child.stderr]) {
          stream.on('data', (chunk) => {
            log += chunk;
            const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(log)?.[1];
            if (address) resolve(address);
          });
        }
        exited.then(() => reject(new Error(`The editor ended:\n${log}`)), reject);
      });
      return {
        url,
        async stop() {
          process.kill(-child.pid, 'SIGKILL');
          await exited;
        },
      };
    },
  };
}

export type Editor = ReturnType<typeof prepareEditor>;
