// The VS Code extension's limits, with no editor.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, onTestFinished, vi } from 'vitest';
import { listen } from '../../extensions/vscode/host/listener.js';
import { PageLink } from '../../extensions/vscode/host/page-link.js';
import { register } from '../../extensions/vscode/host/register.js';
import { readPage } from '../../extensions/vscode/host/webview-page.js';
import { Peer } from '../../extensions/vscode/peer.js';
import { Windows } from '../../extensions/vscode/server/windows.js';
import { SharedFolder } from '../../extensions/vscode/shared-folder.js';
import { gate } from '../agent/stage.js';
import { MIB, paddedTo, thrownBy, tryBothSides, x } from './both-sides.js';
import { goToMillisecond, stopClock } from './page-clock.js';

// Only an editor has this module, so no other test can miss the real one.
vi.mock('vscode', () => ({ Uri: { joinPath: (folder, name) => ({ fsPath: join(folder, name) }) } }));

const home = mkdtempSync(join(tmpdir(), 'toolbay-limits-'));
const shared = new SharedFolder(join(home, 'storage'));
const { signal } = new AbortController();
afterAll(() => rmSync(home, { recursive: true }));

describe('a call', () => {
  const callOf = (bytes) => paddedTo(bytes, (text) => ({ name: 'a', arguments: { text } }));
  const refusalIn = ({ isError, content }) => (isError ? content[0].text : undefined);
  tryBothSides([
    [
      'its bytes, at the server',
      MIB,
      // With no window open, a call that is taken gets as far as looking for one.
      async (n) => refusalIn(await new Windows(shared).call(callOf(n), signal)).match(/^(?!No editor window).*/)?.[0],
      '1 MiB',
    ],
    [
      'its bytes, at the window',
      MIB,
      async (n) => {
        // Port 0 is any that is free, and only the server knows which it got.
        const listening = vi.spyOn(Server.prototype, 'listen');
        const { token, close } = await listen(0, async () => ({ content: [] }));
        const { port } = listening.mock.contexts[0].address();
        listening.mockRestore();
        onTestFinished(close);
        const request = {
          method: 'POST',
          headers: { authorization: `Bearer ${token}` },
          body: JSON.stringify(callOf(n)),
        };
        return refusalIn(await (await fetch(`http://127.0.0.1:${port}/call`, request)).json());
      },
      '1 MiB',
    ],
  ]);
});

describe('a window', () =>
  tryBothSides([
    [
      'the ports that it tries',
      100,
      async (n) => {
        const taken = Object.assign(new Error(), { code: 'EADDRINUSE' });
        const listening = vi.spyOn(Server.prototype, 'listen').mockImplementation(function (port) {
          queueMicrotask(() => (port === 50_000 + n ? this.emit('listening') : this.emit('error', taken)));
          return this;
        });
        return thrownBy(() => listen(50_001, vi.fn())).finally(() => listening.mockRestore());
      },
      'No port from 50001 to 50100',
    ],
    [
      'mcp.json',
      4 * MIB,
      (n) => {
        const file = join(home, 'mcp.json');
        writeFileSync(file, JSON.stringify(paddedTo(n, (note) => ({ note }))));
        return thrownBy(() => register(shared, { file, server: 'server.mjs', version: '1' }));
      },
      '4 MiB',
    ],
  ]));

describe("the viewer's page", () => {
  async function call(loadsIn, answersIn) {
    stopClock();
    const link = new PageLink((message) => page.receive(message));
    const answer = gate();
    const page = new Peer((message) => link.receive(message), { call: () => answer.opened });
    const refusal = thrownBy(() => link.call({ name: 'a', arguments: {} }, signal));
    await goToMillisecond(loadsIn);
    await page.request('loaded');
    await vi.advanceTimersByTimeAsync(0);
    await goToMillisecond(answersIn);
    answer.open();
    return refusal;
  }
  tryBothSides([
    ['its time to load', 30_000, (n) => call(n, 1), '30 seconds'],
    ['its time to answer after that', 30_000, (n) => call(30_000, n), '30 seconds'],
    [
      'its index.html',
      10 * MIB,
      (n) => {
        writeFileSync(join(home, 'index.html'), x(n));
        return thrownBy(() => readPage(home));
      },
      '10 MiB',
    ],
  ]);
});
