import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { builtin, gatewayWith } from './rest.js';

test('a client that reads nothing is dropped, although it keeps sending', async () => {
  const tools = [builtin('big', { handler: () => 'x'.repeat(30e6) })];
  const { port } = await gatewayWith({ tools, limits: { heartbeatMs: 50 } });
  const socket = connect(port, '127.0.0.1').pause();
  socket.write(`POST /api/tools/big/call HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nContent-Length: 0\r\n\r\n`);
  const chatter = setInterval(() => socket.write('\r\n'), 20);
  onTestFinished(() => clearInterval(chatter));
  const [{ code }] = await once(socket, 'error');
  expect(['EPIPE', 'ECONNRESET']).toContain(code);
});
