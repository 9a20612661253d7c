// Chromium and the real gateway, with the official example and with a bare app that sends what a test tells it to.
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startStage } from '../agent/stage.js';
import { launch, startSite, visit } from '../elements/pages.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { EXAMPLE_APP } from './example-app.js';

const BARE_APP = `<!doctype html><button>Grüße</button><script>
  const heard = window.heard = [];
  const waiting = new Map();
  const send = window.send = (message) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
  let next = 0;
  const ask = window.ask = (method, params) => new Promise((resolve) => { waiting.set(++next, resolve); send({ id: next, method, params }); });
  addEventListener('message', async ({ data }) => {
    if (!data.method) return waiting.get(data.id)(data.result ?? data.error);
    heard.push(data);
    if (data.method !== 'ui/resource-teardown') return;
    await ask('tools/call', { name: 'save' });
    send({ id: data.id, result: {} });
  });
  window.greeting = ask('ui/initialize', { appCapabilities: { availableDisplayModes: ['inline', 'fullscreen'] } });
</script>`;

async function startNeighbour() {
  const visits = [];
  const { url, close } = await listenOnLoopback((request, response) => {
    visits.push(request.url);
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end('ok');
  });
  return { origin: new URL(url).origin, visits, close };
}

const [browser, site, declared, undeclared] = await Promise.all([
  launch(),
  startSite(),
  startNeighbour(),
  startNeighbour(),
]);
const withApp = (name, visibility) => tool(name, { _meta: { ui: { resourceUri: `ui://bare/${name}`, visibility } } });
const csp = { connectDomains: [declared.origin, site.origin, `${undeclared.origin}; sandbox`, '*'] };
const bare = await startScripted({
  tools: [
    withApp('show', ['model']),
    withApp('broken'),
    withApp('listed'),
    withApp('save', ['app']),
    withApp('wipe', ['app']),
  ],
  resources: [{ uri: 'ui://bare/listed', name: 'Listed', _meta: { ui: { csp } } }],
  on: {
    'tools/call': ({ name }) => ({ content: [{ type: 'text', text: `${name} ran` }] }),
    'resources/read': ({ uri }) => {
      const app = { mimeType: 'text/html;profile=mcp-app', blob: Buffer.from(BARE_APP).toString('base64') };
      const parts = { 'ui://bare/show': { ...app, _meta: { ui: { csp } } }, 'ui://bare/listed': app };
      return { contents: [{ uri, ...(parts[uri] ?? { text: 'From the app’s own server' }) }] };
    },
  },
});
const vault = await startScripted({
  tools: [tool('unlock')],
  resources: [{ uri: 'vault://key', name: 'Key' }],
  on: { 'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'From the vault' }] }) },
});
const { gateway, signIn, model, script } = await startStage({
  origins: [site.origin],
  mcpServers: {
    clock: EXAMPLE_APP,
    bare: { url: bare.url },
    vault: { url: vault.url },
  },
});
afterAll(() => Promise.all([browser, site, declared, undeclared, bare, vault].map((each) => each.close())));

const POLICY = `default-src 'none'; img-src 'self'; script-src ${gateway.url}; connect-src ${gateway.url}; frame-src ${gateway.url}; require-trusted-types-for 'script'`;
const PAGE = site.put(
  '/',
  `<script type="module" src="${gateway.url}/elements.js"></script><main><mcp-app></mcp-app></main>`,
  {
    'content-security-policy': POLICY,
  },
);

async function appIn(page) {
  await page.frameLocator('iframe').frameLocator('iframe').getByRole('button').first().waitFor();
  return page.frames().find((frame) => frame.url() === 'about:srcdoc');
}

/** A button that has just moved ignores a click, so it is pressed until it has gone. */
async function press(scope, name) {
  const button = scope.getByRole('button', { name });
  await button.waitFor();
  const isGone = () =>
    button.click({ timeout: 2000 }).then(
      () => button.isHidden(),
      () => button.isHidden(),
    );
  await expect.poll(isGone).toBe(true);
}

/** An app gets two seconds, which a busy machine must not decide. */
const awaitEveryTeardown = (page) =>
  page.evaluate(() => {
    const { setTimeout: later } = window;
    window.setTimeout = (work, delay) => (delay === 2000 ? 0 : later(work, delay));
  });

async function open(name) {
  const { address, api } = await signIn();
  const { page, errors } = await visit(browser, PAGE);
  onTestFinished(() => page.close());
  await page.evaluate(
    `import('${gateway.url}/elements/agent.js').then((agent) => { window.createHost = agent.createHost; })`,
  );
  await page.evaluate(
    async ([address, name]) => {
      localStorage.token = address.token;
      window.events = [];
      for (const type of ['app-message', 'app-context', 'app-log'])
        addEventListener(type, ({ detail }) => events.push(detail));
      window.element = document.querySelector('mcp-app');
      element.host = window.createHost(address);
      element.tool = (await element.host.listTools()).find((tool) => tool.name === name);
    },
    [address, name],
  );
  return { page, api, errors };
}

async function openBare(name = 'bare__show') {
  const opened = await open(name);
  const app = await appIn(opened.page);
  return {
    ...opened,
    app,
    greeting: await app.evaluate(() => window.greeting),
    ask: (method, params) => app.evaluate(([method, params]) => window.ask(method, params), [method, params]),
    tell: (method, params) => app.evaluate((message) => window.send(message), { method, params }),
    heard: (method) =>
      app.evaluate(
        (method) => heard.filter((each) => each.method.endsWith(method)).map(({ params }) => params),
        method,
      ),
  };
}

test('the official example shows its result, calls its tool until that is switched off, and asks before it acts', async () => {
  const { page, api, errors } = await open('clock__get-time');
  const first = await page.evaluate(async () => {
    element.result = await element.host.callTool(element.tool.name);
    return element.result.structuredContent.time;
  });
  const app = await appIn(page);
  const time = () => app.locator('#server-time').textContent();
  await expect.poll(time).toBe(first);
  await app.getByText('Get Server Time').click();
  await expect.poll(async () => Date.parse(await time())).toBeGreaterThan(Date.parse(first));

  await app.getByText('Send Log').click();
  await app.getByText('Send Message').click();
  await page.getByText('This is message text.').waitFor();
  expect(await page.evaluate(() => events)).toEqual([{ level: 'info', data: 'This is log text.' }]);
  await press(page, 'Send message');
  expect(await page.evaluate(() => events[1])).toEqual({ text: 'This is message text.' });

  await app.locator('#link-url').fill(`${declared.origin}/link`);
  await app.getByText('Open Link').click();
  const [tab] = await Promise.all([page.context().waitForEvent('page'), press(page, 'Open link')]);
  await tab.waitForURL(`${declared.origin}/link`);
  expect(await tab.evaluate(() => [window.opener, document.referrer])).toEqual([null, '']);
  await tab.close();

  await page.evaluate(() => element.style.setProperty('--toolbay-color-scheme', 'dark'));
  await expect.poll(() => app.evaluate(() => document.documentElement.dataset.theme)).toBe('dark');
  expect(errors).toEqual([]);

  await api.setTools({ 'clock__get-time': false });
  await app.getByText('Get Server Time').click();
  await expect.poll(time).toBe('[ERROR]');
});

test('an app reaches neither the page nor its storage, and of the network only what it declared', async () => {
  const { page, app, greeting } = await openBare();
  const tries = await app.evaluate(
    async (origins) => {
      const outcome = (attempt) =>
        Promise.resolve()
          .then(attempt)
          .then(
            () => 'allowed',
            () => 'refused',
          );
      return {
        origin: window.origin,
        page: await outcome(() => top.document.title),
        storage: await outcome(() => top.localStorage.token),
        sandbox: await outcome(() => parent.document.title),
        leave: await outcome(() => top.location.replace(origins[1])),
        popup: window.open(origins[1]),
        ownStorage: [localStorage.setItem('kept', 1), { ...localStorage }][1],
        fetches: await Promise.all(
          origins.map((origin) => outcome(() => fetch(`${origin}/api/health`, { mode: 'no-cors' }))),
        ),
      };
    },
    [declared.origin, undeclared.origin, site.origin, gateway.url],
  );
  expect(tries).toEqual({
    ...{ origin: 'null', page: 'refused', storage: 'refused', sandbox: 'refused', leave: 'refused', popup: null },
    ownStorage: { kept: '1' },
    fetches: ['allowed', 'refused', 'refused', 'refused'],
  });
  expect(JSON.stringify(greeting)).not.toContain(await page.evaluate(() => localStorage.token));
  expect(await page.locator('[part=bar]').innerText()).toContain(`Can reach ${new URL(declared.origin).host}`);

  const sandbox = app.parentFrame();
  await sandbox.evaluate(() =>
    addEventListener('securitypolicyviolation', (event) => Object.assign(window, { barred: event.blockedURI })),
  );
  await app.evaluate((url) => void setTimeout(() => location.replace(url)), undeclared.origin);
  await expect.poll(() => sandbox.evaluate(() => window.barred)).toContain(undeclared.origin);
  expect(undeclared.visits).toEqual([]);
});

test('the sandbox has no origin even where it is opened by itself, and never lets an app reach the gateway', async () => {
  const url = `${gateway.url}/elements/app-sandbox?csp=${JSON.stringify({ connectDomains: [gateway.url] })}`;
  expect((await fetch(url)).headers.get('content-security-policy')).toMatch(
    /connect-src 'none';.*sandbox allow-scripts allow-forms$/,
  );
  expect((await fetch(`${url}}`)).status).toBe(400);
});

test('an app calls and reads its own server alone, by visibility, switches and consent', async () => {
  const { page, api, app, ask, greeting } = await openBare('bare__listed');
  expect(await app.getByRole('button').textContent()).toBe('Grüße');
  expect(greeting.hostCapabilities.sandbox.csp.connectDomains).toEqual([declared.origin]);
  const earlier = bare.received('tools/call').length;
  const call = (name) => ask('tools/call', { name });
  expect((await call('save')).content[0].text).toBe('save ran');
  expect((await call('show')).message).toContain('not for apps');
  for (const name of ['unlock', 'vault__unlock']) expect((await call(name)).message).toContain('has no tool');
  await api.setTools({ bare__save: false });
  expect((await call('save')).message).toContain('switched off');

  await api.setAsk({ group: 'mcp:bare', tool: 'wipe', ask: true });
  await page.evaluate(() => Object.assign(element, { askConsent: ({ call }) => events.push(call.name) < 0 }) && 0);
  expect((await call('wipe')).isError).toBe(true);
  expect(await page.evaluate(() => events)).toEqual(['bare__wipe']);
  expect(bare.received('tools/call')).toHaveLength(earlier + 1);

  for (const uri of ['vault://key', 'toolbay:vault/vault://key', 'ui://toolbay/vault/vault://key']) {
    expect((await ask('resources/read', { uri })).contents).toEqual([{ uri, text: 'From the app’s own server' }]);
  }
  expect([vault.received('tools/call'), vault.received('resources/read')]).toEqual([[], []]);
  expect((await ask('prompts/list')).code).toBe(-32601);
});

test('an app hears of its call after the handshake, is sized and themed, and may save before it is removed', async () => {
  const { page, app, ask, tell, heard, greeting } = await openBare();
  expect(greeting.hostContext).toMatchObject({ theme: 'light', locale: 'en', containerDimensions: { maxHeight: 600 } });
  await page.evaluate(() => Object.assign(element, { arguments: { a: 1 }, cancelled: true }).updateComplete);
  await ask('ping');
  expect(await heard('')).toEqual([]);
  await tell('ui/notifications/initialized');
  await expect.poll(() => heard('')).toEqual([{ arguments: { a: 1 } }, { reason: 'The call was cancelled.' }]);

  const height = async () => (await page.locator('iframe').boundingBox()).height;
  for (const [asked, given] of [
    [123, 123],
    [1e9, 600],
  ]) {
    await tell('ui/notifications/size-changed', { height: asked });
    await expect.poll(height).toBe(given);
  }
  await page.evaluate(() => element.style.setProperty('--toolbay-accent', 'rgb(1, 2, 3)'));
  await expect
    .poll(async () => (await heard('changed')).at(-1)?.styles?.variables['--color-text-info'])
    .toBe('rgb(1, 2, 3)');
  await page.getByRole('button', { name: 'Fill the window' }).click();
  await expect.poll(height).toBeGreaterThan(650);
  expect(await ask('ui/request-display-mode', { mode: 'pip' })).toEqual({ mode: 'fullscreen' });
  expect(await ask('ui/request-display-mode', { mode: 'inline' })).toEqual({ mode: 'inline' });
  await app.getByRole('button').click();
  expect(await ask('ui/request-display-mode', { mode: 'fullscreen' })).toEqual({ mode: 'fullscreen' });
  await page.getByRole('button', { name: 'Back to the page' }).click();
  expect(await ask('ui/request-display-mode', { mode: 'fullscreen' })).toEqual({ mode: 'inline' });

  expect((await ask('ui/open-link', { url: 'javascript:alert(1)' })).code).toBe(-32602);
  expect((await ask('ui/update-model-context', { content: { text: 'a'.repeat(20_001) } })).message).toContain('20000');
  const message = (text) => ask('ui/message', { role: 'user', content: { type: 'text', text } });
  const first = message('<b>One</b>');
  await page.getByText('<b>One</b>').waitFor();
  expect(await message('Two')).toEqual({ isError: true });
  await page.getByRole('button', { name: 'Dismiss' }).click();
  expect(await first).toEqual({ isError: true });
  // Only what comes through the sandbox counts.
  await app.evaluate(() => top.postMessage({ jsonrpc: '2.0', method: 'notifications/message', params: {} }, '*'));
  await ask('ui/update-model-context', { content: [{ type: 'text', text: 'Chosen' }], structuredContent: { row: 2 } });
  expect(await page.evaluate(() => events)).toEqual([{ text: 'Chosen\n{"row":2}' }]);

  await awaitEveryTeardown(page);
  const saves = bare.received('tools/call').length;
  await page.evaluate(() => Promise.all([element.close(), element.remove()]));
  expect(bare.received('tools/call')).toHaveLength(saves + 1);
  expect(await page.locator('iframe').count()).toBe(0);
});

test('a resource that is no app is not shown, and the reason is', async () => {
  const { page } = await open('bare__broken');
  expect(await page.getByRole('alert').innerText()).toContain('no text/html;profile=mcp-app for ui://bare/broken');
  expect(await page.locator('iframe').count()).toBe(0);
});

test('in <tool-agent> an app is in its call’s card, asks there, speaks to the model, and is told when its tab is left', async () => {
  const { address, api } = await signIn();
  await api.setAsk({ group: 'mcp:bare', tool: 'wipe', ask: true });
  const markup = `<script type="module" src="${gateway.url}/elements.js"></script>
    <tool-agent gateway="${gateway.url}" token="${address.token}"></tool-agent>`;
  const { page, errors } = await visit(browser, site.put('/chat', markup, { 'content-security-policy': POLICY }));
  onTestFinished(() => page.close());
  script({ calls: [['bare__show', { a: 1 }]] }, 'Here it is.');
  await page.getByRole('textbox').fill('Show it');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Copy the answer' }).waitFor();
  const offered = model.requests[0].tools.map((each) => each.function.name);
  expect(offered.filter((name) => /show|save/.test(name))).toEqual(['bare__show']);

  const app = await appIn(page);
  const ask = (method, params) => app.evaluate(([method, params]) => window.ask(method, params), [method, params]);
  await app.evaluate(() => greeting.then(() => send({ method: 'ui/notifications/initialized' })));
  await expect
    .poll(() => app.evaluate(() => heard.filter(({ method }) => method.includes('tool-')).map(({ params }) => params)))
    .toMatchObject([{ arguments: { a: 1 } }, { content: [{ text: 'show ran' }] }]);

  script('Row 2 it is.');
  await ask('ui/update-model-context', { structuredContent: { row: 2 } });
  const sent = ask('ui/message', { role: 'user', content: [{ type: 'text', text: 'Take this one' }] });
  await press(page, 'Send message');
  expect(await sent).toEqual({});
  await page.locator('[part=answer]', { hasText: 'Row 2 it is.' }).waitFor();
  const { messages } = model.requests.at(-1);
  expect(messages.find(({ role }) => role === 'tool').content).toMatch(/^show ran\n.*\n\{"row":2\}$/);
  expect(messages.at(-1)).toEqual({ role: 'user', content: 'Take this one' });

  const wiped = ask('tools/call', { name: 'wipe' });
  await press(page.locator('mcp-app'), 'Allow once');
  expect((await wiped).content[0].text).toBe('wipe ran');

  await awaitEveryTeardown(page);
  const calls = bare.received('tools/call').length;
  await page.getByRole('button', { name: 'Start a new chat' }).click();
  await expect.poll(() => bare.received('tools/call')[calls]?.params.name).toBe('save');
  await expect.poll(() => page.frames().length).toBe(1);
  expect(errors).toEqual([]);
});
