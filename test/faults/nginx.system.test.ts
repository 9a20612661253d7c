import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../e2e/browser.js';
import { RawClient } from '../fidelity/raw-client.js';
import { startNginx } from '../support/nginx.js';
import { restClient, scripted, stage } from './stage.js';

/** Its one tool reports progress, and answers only when the test says: progress that was held back would hang it. */
async function behindNginx({ limits = { heartbeatMs: 600_000 }, directives = '' } = {}) {
  let answer = () => {};
  const server = await scripted({
    on: {
      'tools/call'({ _meta: { progressToken } }, { notify }) {
        notify('notifications/progress', { progressToken, progress: 1 });
        return new Promise((resolve) => {
          answer = () => resolve({ content: [{ type: 'text', text: 'done' }] });
        });
      },
    },
  });
  const gateway = await stage({ mcpServers: { shop: { url: server.url } }, limits });
  await gateway.ready('shop');
  const nginx = await startNginx({ upstreams: [gateway.url], path: '/apps/toolbay', directives });
  onTestFinished(() => nginx.close());
  const client = restClient(nginx.url);
  const patch = (path, body) => client.send(path, { method: 'PATCH', body: JSON.stringify(body) });
  const switchOff = () => patch('/api/tools', { enabled: { shop__work: false } });
  return { ...client, url: nginx.url, server, patch, switchOff, answer: () => answer() };
}

test('each event arrives as it happens', async () => {
  const proxy = await behindNginx();
  const events = await proxy.listen('/api/events');
  await proxy.switchOff();
  await expect.poll(() => events.text).toMatch(/event: choices\ndata: .*"shop__work":false/);
});

test("heartbeats keep an idle stream open past the proxy's read timeout", async () => {
  const proxy = await behindNginx({ limits: { heartbeatMs: 100 }, directives: 'proxy_read_timeout 3s;' });
  const events = await proxy.listen('/api/events');
  await expect.poll(() => events.text.match(/^:$/gm)?.length).toBeGreaterThan(35);
  expect(events.hasEnded).toBe(false);
});

test.each(['2025-11-25', '2026-07-28'])('a client of MCP %s gets progress before the result', async (revision) => {
  const proxy = await behindNginx();
  const client = await RawClient.connect(`${proxy.url}/mcp`, { revision });
  onTestFinished(() => client.close());
  const heard = () => client.heard.map(({ method }) => method);
  const call = client.call('shop__work', {}, { _meta: { progressToken: 'p' } });
  await expect.poll(heard).toContain('notifications/progress');
  proxy.answer();
  expect((await call).content[0].text).toBe('done');

  if (revision === '2026-07-28') {
    client.request('subscriptions/listen', { notifications: { toolsListChanged: true } }).catch(() => {});
    await expect.poll(heard).toContain('notifications/subscriptions/acknowledged');
  }
  await proxy.switchOff();
  await expect.poll(heard).toContain('notifications/tools/list_changed');
  expect(await client.names()).toEqual([]);
});

test('a client of the older HTTP+SSE transport finds where to post', async () => {
  const proxy = await behindNginx();
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new SSEClientTransport(new URL(`${proxy.url}/mcp`)));
  onTestFinished(() => client.close());
  const result = await client.callTool({ name: 'shop__work' }, undefined, { onprogress: proxy.answer });
  expect(result.content).toEqual([{ type: 'text', text: 'done' }]);
});

test('a caller that leaves cancels its call', async () => {
  const proxy = await behindNginx();
  const leaving = new AbortController();
  proxy.call('shop__work', {}, { signal: leaving.signal }).catch(() => {});
  await expect.poll(() => proxy.server.received('tools/call')).toHaveLength(1);
  leaving.abort();
  await expect.poll(() => proxy.server.received('notifications/cancelled')).toHaveLength(1);
});

test.each(['webmcp:https://shop.example', 'webmcp:http://localhost:5173'])(
  'the group id %s survives, though nginx decodes a path and merges its slashes',
  async (id) => {
    const proxy = await behindNginx();
    const path = `/api/groups/${encodeURIComponent(id)}`;
    expect((await proxy.patch(path, { tools: { buy: false } })).status).toBe(200);
    const choices = [{ group: id, tool: 'buy', enabled: false }];
    expect(await (await proxy.send(path)).json()).toMatchObject({ id, choices });
  },
);

test('the console loads, and asks for nothing outside its sub-path', async () => {
  const proxy = await behindNginx();
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const asked = [];
  page.on('request', (request) => asked.push(request.url()));
  await page.goto(proxy.url);
  await page.getByRole('checkbox', { name: 'All shop tools' }).first().click();
  await expect.poll(async () => (await proxy.catalog()).enabled).toBe(0);
  expect(asked.filter((url) => url.startsWith('http') && !url.startsWith(proxy.url))).toEqual([]);
});
