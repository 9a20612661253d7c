import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Hono } from 'hono';
import { expect, onTestFinished, test } from 'vitest';
import { createGateway } from '../../gateway/index.js';
import { builtin } from './rest.js';

async function open(options) {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-'));
  onTestFinished(() => rmSync(data, { recursive: true, force: true }));
  const gateway = await createGateway({ local: true, data, ...options });
  onTestFinished(gateway.close);
  return gateway;
}

const LIST = { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }) };

test('two gateways mount in one app, under any paths, and share nothing', async () => {
  const [one, two] = [await open({ tools: [builtin('a')] }), await open({ tools: [builtin('a')] })];
  const app = new Hono().route('/one', one.app).route('/api/:tenant/tools', two.app);
  const off = { method: 'PATCH', body: '{"enabled":false}' };
  expect((await app.request('/one/api/groups/builtin%3Aother', off)).status).toBe(200);
  expect((await (await app.request('/one/mcp', LIST)).json()).result.tools).toEqual([]);
  expect((await (await app.request('/api/red/tools/mcp', LIST)).json()).result.tools).toMatchObject([{ name: 'a' }]);
  expect(await (await app.request('/api/red/tools/api/tools/a')).json()).toMatchObject({ enabled: true });
  expect((await app.request('/one/elements.js')).headers.get('content-type')).toMatch(/javascript/);
  expect(await (await app.request('/one')).text()).toContain('<base href="./one/">');
  expect(await (await app.request('/one/')).text()).toMatch(/^<!doctype html>(?![\s\S]*<base)/);
});

test("mounted at the root, it leaves the app's own routes alone", async () => {
  const gateway = await open({ local: false, authenticate: () => null });
  const app = new Hono().route('/', gateway.app);
  app.get('/api/orders', (c) => c.text('orders')).get('/about', (c) => c.text('about'));
  expect(await (await app.request('/api/orders')).text()).toBe('orders');
  expect(await (await app.request('/about')).text()).toBe('about');
  expect((await app.request('/api/tools')).status).toBe(401);
});

test('only the built files are served', async () => {
  const { app } = await open({});
  for (const name of ['..%2F..%2Fgateway%2Findex.js', '..%2Findex.html', 'missing.js']) {
    expect((await app.request(`/elements/${name}`)).status).toBe(404);
  }
});

test('two built-in tools of one name are refused at the start', async () => {
  await expect(open({ builtins: ['reminders'], tools: [builtin('listReminders')] })).rejects.toThrow(/"listReminders"/);
});
