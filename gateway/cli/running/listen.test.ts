import { once } from 'node:events';
import { connect } from 'node:net';
import { Hono } from 'hono';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from './listen.js';

async function listening(app) {
  const listener = await listen(app, '127.0.0.1', 0);
  onTestFinished(listener.close);
  return listener;
}

function send({ port }, text) {
  const socket = connect(port, '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  const heard = { socket, text: '', isEnded: false };
  socket.on('data', (chunk) => (heard.text += chunk)).on('end', () => (heard.isEnded = true));
  socket.write(text);
  return heard;
}

test('once it refuses connections, one that a proxy keeps alive ends with its answer', async () => {
  const finishes = [];
  const app = new Hono()
    .get('/whole', () => new Promise((resolve) => finishes.push(() => resolve(new Response('last words')))))
    .get('/stream', () => {
      const start = (controller) => {
        controller.enqueue(Buffer.from('first words'));
        finishes.push(() => [controller.enqueue(Buffer.from('last words')), controller.close()]);
      };
      return new Response(new ReadableStream({ start }), { headers: { 'content-type': 'text/event-stream' } });
    });
  const listener = await listening(app);
  const [whole, stream] = ['/whole', '/stream'].map((path) =>
    send(listener, `GET ${path} HTTP/1.1\r\nhost: a\r\n\r\n`),
  );
  await expect.poll(() => finishes.length === 2 && stream.text).toContain('first words');

  listener.refuseConnections();
  for (const finish of finishes) finish();
  const ended = { isEnded: true, text: expect.stringContaining('last words') };
  await expect.poll(() => [whole, stream].map(({ text, isEnded }) => ({ text, isEnded }))).toEqual([ended, ended]);
  expect(whole.text).toMatch(/connection: close/i);
  await expect(once(connect(listener.port, '127.0.0.1'), 'connect')).rejects.toThrow('ECONNREFUSED');
});

test('requests are handled in the order of their arrival, also when their sender has hung up', async () => {
  const bodies = [];
  const listener = await listening(new Hono().post('/', async (c) => c.text(`${bodies.push(await c.req.text())}`)));
  const post = (body) => `POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 1\r\n\r\n${body}`;
  send(listener, ['a', 'b', 'c'].map(post).join('')).socket.end();
  await expect.poll(() => bodies).toEqual(['a', 'b', 'c']);
});
