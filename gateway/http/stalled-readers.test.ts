import { once } from 'node:events';
import { get } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listenOnLoopback } from '../../test/support/servers/loopback.js';
import { StalledReaders } from './stalled-readers.js';

const MIB = 1024 * 1024;
/** Many times what the system's socket buffers hold. */
const BODY = Buffer.alloc(64 * MIB);
const APPS_TIMEOUT_MS = 3_600_000;

/** Sends `BODY` in one write, on a response that stays open. */
async function startResponse(heartbeatMs) {
  const readers = new StalledReaders({ config: { limits: { heartbeatMs } } });
  onTestFinished(readers.stop);
  let socket: Socket;
  const server = await listenOnLoopback((request, outgoing) => {
    socket = request.socket.setTimeout(APPS_TIMEOUT_MS);
    vi.spyOn(socket, 'setTimeout');
    readers.watch({ env: { outgoing } });
    // As in an app that handles timeouts itself, so that Node's server does not hang up for us.
    outgoing.on('timeout', () => {}).write(BODY);
  });
  onTestFinished(server.close);
  const request = get(server.url, { agent: false });
  onTestFinished(() => void request.destroy());
  const [response] = await once(request, 'response');
  return { socket, response };
}

test('a reader that takes nothing is dropped', async () => {
  const { socket } = await startResponse(10);
  await expect.poll(() => socket.destroyed).toBe(true);
});

test("a slow reader of one large write is kept, and the app's own timeout comes back", async () => {
  const { socket, response } = await startResponse(200);
  // It pauses for three seconds in all, which is nearly four timeouts.
  let bytes = 0;
  for await (const chunk of response.iterator({ destroyOnReturn: false })) {
    if ((bytes % MIB) + chunk.length >= MIB) await sleep(50);
    bytes += chunk.length;
    if (bytes === BODY.length) break;
  }
  await expect.poll(() => socket.setTimeout.mock.calls).toEqual([[800], [APPS_TIMEOUT_MS]]);
  expect(socket.destroyed).toBe(false);
});
