import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { scripted, stage } from './stage.js';

/** Together, several times what the system's socket buffers hold. */
const EVENTS = 400;
const PADDING = 'x'.repeat(100_000);

/** Resolves at the response's headers, and reads none of its body. */
async function stalled(url, { body, ...options }) {
  const sent = request(url, { method: body ? 'POST' : 'GET', agent: false, ...options }).end(JSON.stringify(body));
  onTestFinished(() => void sent.destroy());
  const [response] = await once(sent, 'response');
  return response;
}

test('a caller that falls behind misses progress, but gets its result', async () => {
  let isSent = false;
  const server = await scripted({
    on: {
      async 'tools/call'({ _meta: { progressToken } }, { notify, ask }) {
        for (let progress = 0; progress < EVENTS; progress++) {
          notify('notifications/progress', { progressToken, progress, message: PADDING });
        }
        await ask('ping');
        isSent = true;
        return { content: [] };
      },
    },
  });
  const gateway = await stage({ mcpServers: { a: { url: server.url } } });
  await gateway.ready('a');
  const headers = { accept: 'text/event-stream', 'content-type': 'application/json' };
  const response = await stalled(`${gateway.url}/api/tools/a__work/call`, { headers, body: {} });
  await expect.poll(() => isSent).toBe(true);
  const events = (await text(response)).match(/^event: \w+/gm);
  expect(events.length).toBeLessThan(EVENTS / 2);
  expect([events[0], events.at(-1)]).toEqual(['event: progress', 'event: result']);
});

test('a listener that falls behind is cut off, which frees its place', async () => {
  const server = await scripted({ resources: [{ uri: 'note://a', name: 'a' }] });
  const limits = { streamsPerUser: 1, heartbeatMs: 600_000 };
  const gateway = await stage({ mcpServers: { a: { url: server.url, prefix: false } }, limits });
  await gateway.ready('a');
  const message = (method, params) => ({ jsonrpc: '2.0', id: 1, method, params });
  const greeted = await gateway.post('/mcp', message('initialize', { protocolVersion: '2025-11-25' }));
  const headers = { 'mcp-session-id': greeted.headers.get('mcp-session-id'), accept: 'text/event-stream, */*' };
  await (await gateway.post('/mcp', message('resources/subscribe', { uri: 'note://a' }), { headers })).text();
  const response = await stalled(gateway.mcpUrl, { headers });
  expect((await gateway.listen('/api/events')).status).toBe(429);
  await expect.poll(server.listeners).toBe(1);
  for (let count = 0; count < EVENTS; count++) {
    server.broadcast({ method: 'notifications/resources/updated', params: { uri: 'note://a', _meta: { PADDING } } });
  }
  await expect.poll(async () => (await gateway.listen('/api/events')).status).toBe(200);
  await expect(text(response)).rejects.toThrow('aborted');
});

test('an answer that its caller never reads is dropped, while an idle stream stays open', async () => {
  const content = [{ type: 'text', text: PADDING.repeat(EVENTS) }];
  const server = await scripted({ on: { 'tools/call': () => ({ content }) } });
  const gateway = await stage({ mcpServers: { a: { url: server.url } }, limits: { heartbeatMs: 20 } });
  await gateway.ready('a');
  const events = await gateway.listen('/api/events');
  const headers = { 'content-type': 'application/json' };
  const response = await stalled(`${gateway.url}/api/tools/a__work/call`, { headers, body: {} });
  // A reader learns that it was cut off only by reading, so the other stream's heartbeats tell the time.
  const beats = () => events.text.match(/^:$/gm)?.length ?? 0;
  for (const until = beats() + 30; beats() < until && !events.hasEnded; ) await sleep(20);
  await expect(text(response)).rejects.toThrow('aborted');
  expect(events.hasEnded).toBe(false);
});
