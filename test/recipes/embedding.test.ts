import { getRequestListener } from '@hono/node-server';
import express from 'express';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { createGateway, createTool } from '../../gateway/index.js';
import { launchBrowser, searchPicker, toolSwitch } from '../e2e/browser.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { importExample } from './doc-example.js';

const SESSIONS = new Map([
  ['session=first', 'ada'],
  ['session=second', 'bob'],
]);
const CALL = {
  role: 'assistant',
  content: null,
  tool_calls: [{ id: 'c1', type: 'function', function: { name: 'whoAmI', arguments: '{}' } }],
};

/** A scripted model: it calls the tool whether or not it was offered, and then repeats what it was told. */
async function callThenRepeat({ messages }) {
  const last = messages.at(-1);
  return last.tool_call_id === 'c1' ? { role: 'assistant', content: last.content } : CALL;
}

async function startApp() {
  const { example, data } = await importExample('embedding.md', 'app.js');
  const handler = vi.fn((_args, { user }) => `You are ${user}.`);
  const askModel = vi.fn(callThenRepeat);
  const { app, close } = await example.createApp({
    findUser: (request) => SESSIONS.get(request.headers.get('cookie')),
    askModel,
    config: { data, tools: [createTool({ name: 'whoAmI', description: 'Names the user.', handler })] },
  });
  const server = await listenOnLoopback(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  onTestFinished(async () => {
    await close();
    await server.close();
  });
  const { origin } = new URL(server.url);
  return {
    origin,
    handler,
    askModel,
    chat: (cookie) => fetch(`${origin}/chat`, { method: 'POST', body: 'Who am I?', headers: { cookie, origin } }),
    asBrowser: (headers) => createClient({ gateway: `${origin}/toolbay`, headers: { origin, ...headers } }),
  };
}

test('a tool switched off in the app’s page is neither offered to its model nor run, for that user alone', async () => {
  const { origin, chat, handler, askModel } = await startApp();
  expect(await (await chat('session=first')).text()).toBe('You are ada.');
  expect(askModel.mock.lastCall[0].tools.map((tool) => tool.function.name)).toEqual(['whoAmI']);

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.context().addCookies([{ name: 'session', value: 'first', url: origin, httpOnly: true }]);
  await page.goto(origin);
  await searchPicker(page, 'who');
  const saved = page.waitForResponse((response) => response.request().method() === 'PATCH');
  await toolSwitch(page, 'whoAmI').click();
  expect((await saved).status()).toBe(200);

  handler.mockClear();
  expect(await (await chat('session=first')).text()).toMatch(/^Error: .*switched off/);
  expect(askModel.mock.lastCall[0].tools).toBeUndefined();
  expect(handler).not.toHaveBeenCalled();
  expect(await (await chat('session=second')).text()).toBe('You are bob.');
});

test('the app’s cookie can switch tools but not call them, and only from the app’s own pages', async () => {
  const { asBrowser, chat } = await startApp();
  const cookie = 'session=first';
  await expect(asBrowser({ cookie }).callTool('whoAmI')).rejects.toMatchObject({ code: 'missing_scope' });
  const elsewhere = asBrowser({ cookie, origin: 'https://elsewhere.example' });
  await expect(elsewhere.setTools({ whoAmI: false })).rejects.toMatchObject({ code: 'origin_refused' });
  await expect(asBrowser({}).listTools()).rejects.toMatchObject({ status: 401 });
  expect((await chat('session=unknown')).status).toBe(401);
});

test('a model that never answers is stopped', async () => {
  const { chat, askModel } = await startApp();
  askModel.mockResolvedValue(CALL);
  expect((await chat('session=first')).status).toBe(502);
});

test('the token route signs a user in to switch their own tools', async () => {
  const { example, data } = await importExample('embedding.md', 'token-route.js');
  const secret = 'a-secret-of-at-least-32-characters';
  vi.stubEnv('TOOLBAY_AUTH_SECRET', secret);
  onTestFinished(() => vi.unstubAllEnvs());
  const { app, close } = await createGateway({ data, auth: { secret } });
  onTestFinished(close);
  const as = (user) =>
    createClient({
      gateway: 'http://localhost',
      fetch: app.request,
      getToken: async () => (await example.answerTokenRequest(user)).text(),
    });
  await as('ada').setMode('agent');
  expect([(await as('ada').getChoices()).mode, (await as('bob').getChoices()).mode]).toEqual(['agent', 'chat']);
});

test('in Express, the session’s user switches their own tools and hears of it, and later routes keep their parser', async () => {
  const { example, data } = await importExample('embedding.md', 'mount-toolbay.js');
  const app = express().use((request, _response, next) => {
    request.session = { user: SESSIONS.get(request.headers.cookie) };
    next();
  });
  const { close } = await example.mountToolbay(app, { findUser: ({ session }) => session.user, config: { data } });
  app.use(express.json()).post('/toolbay-echo', (request, response) => response.json(request.body));
  const server = await listenOnLoopback(app);
  onTestFinished(async () => {
    await close();
    await server.close();
  });
  const { origin } = new URL(server.url);
  const as = (cookie) => createClient({ gateway: `${origin}/toolbay`, headers: { origin, cookie } });
  const [ada, bob] = [as('session=first'), as('session=second')];

  const choices = vi.fn();
  await new Promise((open) => onTestFinished(ada.subscribe({ open, choices }).close));
  await ada.setMode('agent');
  await expect.poll(() => choices.mock.lastCall?.[0].chosenMode).toBe('agent');
  expect((await bob.getChoices()).mode).toBe('chat');
  await expect(as('session=unknown').listTools()).rejects.toMatchObject({ status: 401 });
  expect((await fetch(`${origin}/toolbay/elements.js`)).status).toBe(200);
  const json = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '[1]' };
  expect(await (await fetch(`${origin}/toolbay-echo`, json)).json()).toEqual([1]);
});
