// Chromium, a page on another origin under a strict CSP, the real gateway and the real tools.
import { afterAll, afterEach, expect, test } from 'vitest';
import { launch, startSite, visit } from '../elements/pages.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { answerOf, callsOf, gate, outcomesOf, startStage } from './stage.js';

const upstream = await startScripted({
  tools: [
    tool('stock', {
      inputSchema: { type: 'object', properties: { shop: { type: 'string', 'x-mcp-header': 'Shop' } } },
    }),
  ],
  on: { 'tools/call': ({ arguments: args }) => ({ content: [{ type: 'text', text: `12 in ${args.shop}` }] }) },
});
const [browser, site] = await Promise.all([launch(), startSite()]);
const { gateway, model, script, signIn } = await startStage({
  origins: [site.origin],
  mcpServers: { store: { url: upstream.url } },
});
afterAll(() => Promise.all([browser.close(), site.close(), upstream.close()]));

const GROUP = `webmcp:${site.origin}`;
const POLICY = `default-src 'none'; img-src 'self'; script-src 'self' ${gateway.url}; connect-src ${gateway.url}; require-trusted-types-for 'script'`;
const BODY = `<button id="enter">Sign In</button> <p role="status"></p>
  <form><label>Name <input name="name"></label> <label>Email <input name="email" type="email"></label>
  <label>Message <textarea name="message"></textarea></label> <button>Send</button></form>`;

let visited: Awaited<ReturnType<typeof visit>>;
afterEach(async () => {
  expect(await visited.page.evaluate(() => window.violations)).toEqual([]);
  expect(visited.errors).toEqual([]);
  await visited.page.close();
});

async function open(more = '') {
  const { address, api } = await signIn();
  const path = `/${crypto.randomUUID()}`;
  site.put(
    '/watch.js',
    `window.violations = []; addEventListener('securitypolicyviolation', (event) => violations.push(event.blockedURI));`,
  );
  site.put(
    `${path}.js`,
    `import { createHost } from '${gateway.url}/elements/agent.js';
    import * as kit from '${gateway.url}/elements/page.js';
    const address = ${JSON.stringify(address)};
    const tools = [kit.calculator, kit.clickByText, kit.readPageContent, kit.typeInField, kit.browser_storage];
    const say = (text) => { document.querySelector('p').textContent = text; };
    document.querySelector('#enter').onclick = () => say('Signed in');
    document.forms[0].onsubmit = (event) => { event.preventDefault(); say('Sent ' + [...new FormData(event.target).values()].join('|')); };
    window.asked = [];
    const onConsent = ({ call }) => asked.push(call.name) > 0;
    const host = window.host = createHost({ ...address, tools, onConsent });
    ${more}
    window.agent = host.createAgent();`,
  );
  const html = `${BODY}<script src="/watch.js"></script><script type="module" src="${path}.js"></script>`;
  visited = await visit(browser, site.put(path, html, { 'content-security-policy': POLICY }));
  const { page } = visited;
  await expect.poll(() => page.evaluate(() => Boolean(window.agent))).toBe(true);
  return { page, api, send: (text) => page.evaluate((request) => agent.send(request), text) };
}

test('"sqrt(16) + 5" gives 9 through the calculator, with no question asked', async () => {
  const { page, send } = await open();
  script(
    ({ request }) => ({ calls: [['calculator', { expression: request }]] }),
    ({ last }) => `It is ${last}.`,
  );
  const turn = await send('sqrt(16) + 5');
  expect(turn).toMatchObject({ status: 'done', usage: { input: 200, output: 40 } });
  expect(answerOf(turn)).toBe('It is 9.');
  expect(await page.evaluate(() => asked)).toEqual([]);
  const methods = await page.evaluate(() =>
    host.trace.entries.filter(({ server, reply }) => server === 'page' && reply).map(({ method }) => method),
  );
  expect(methods).toEqual(['initialize', 'tools/list', 'tools/call', 'tools/list']);
});

test('"Click Login" misses, reads the page, and clicks "Sign In"', async () => {
  const { page, send } = await open();
  script(
    { calls: [['clickByText', { text: 'Login' }]] },
    ({ last }) => (last.startsWith('Error: ') ? { calls: [['readPageContent', {}]] } : 'It did not miss.'),
    ({ last }) => ({ calls: [['clickByText', { text: /\[button "(.+?)"/.exec(last)[1] }]] }),
    'You are signed in.',
  );
  const turn = await send('Click Login');
  expect(outcomesOf(turn)).toEqual(['clickByText failed', 'readPageContent done', 'clickByText done']);
  expect(callsOf(turn)[2].arguments).toEqual({ text: 'Sign In' });
  expect(await page.getByRole('status').textContent()).toBe('Signed in');
  expect(await page.evaluate(() => asked)).toEqual(['clickByText', 'clickByText']);
});

test('a form with three fields is filled, and only then submitted', async () => {
  const { page, send } = await open();
  const values = { Name: 'Ada', Email: 'ada@example.com', Message: 'Two ferns, please' };
  const typing = Object.entries(values).map(([field, text]) => ['typeInField', { field, text }]);
  script({ calls: [...typing, ['clickByText', { text: 'Send' }]] }, 'Sent.');
  expect((await send('Order two ferns for Ada')).status).toBe('done');
  expect(await page.getByRole('status').textContent()).toBe('Sent Ada|ada@example.com|Two ferns, please');
});

test('3.14159 * 5^2 is calculated, stored and read back', async () => {
  const { page, send } = await open();
  script(
    { calls: [['calculator', { expression: '3.14159 * 5^2' }]] },
    ({ last }) => ({ calls: [['browser_storage', { action: 'set', key: 'area', value: last }]] }),
    { calls: [['browser_storage', { action: 'get', key: 'area' }]] },
    ({ last }) => `The area is ${last}.`,
  );
  expect(answerOf(await send('Work out the area and keep it'))).toBe('The area is 78.53975.');
  expect(await page.evaluate(() => localStorage.getItem('toolbay-notes:area'))).toBe('78.53975');
});

test('a tool switched off mid-conversation is neither offered nor run, in the page or behind the gateway', async () => {
  const { page, api, send } = await open();
  const calls = [
    ['clickByText', { text: 'Sign In' }],
    ['store__stock', { shop: 'Köln' }],
  ];
  script(
    { calls: [calls[1]] },
    async () => {
      // While the model is answering a request that offered both.
      await api.setGroupTools(GROUP, { clickByText: false });
      await api.setTools({ store__stock: false });
      return { calls };
    },
    { calls },
    'I may not.',
  );
  const turn = await send('Sign in, and count the stock');
  const offered = model.requests.map(({ tools }) =>
    tools.map((entry) => entry.function.name).filter((name) => /click|stock/.test(name)),
  );
  expect(offered).toEqual([['clickByText', 'store__stock'], ['clickByText', 'store__stock'], [], []]);
  const [first, ...refused] = callsOf(turn).map(({ result }) => result.content[0].text);
  expect(first).toBe('12 in Köln');
  expect(refused).toEqual(Array(4).fill(expect.stringContaining('switched off')));
  expect(upstream.received('tools/call')).toHaveLength(1);
  expect(await page.getByRole('status').textContent()).toBe('');
});

test('five agents run at once, share no message, and leave the picker a connection', async () => {
  const { page } = await open(`await kit.connectPage({ ...address, tools }).ready;`);
  const { opened, open: release } = gate();
  script(
    ({ request }) => ({ calls: [['calculator', { expression: request }]], until: opened }),
    ({ last }) => last,
  );
  const turns = page.evaluate(() => {
    window.five = [1, 2, 3, 4, 5].map(() => host.createAgent());
    return Promise.all(five.map((one, index) => one.send(`${index + 1} * 1111`)));
  });
  await expect.poll(() => model.open).toBe(4);
  expect(await page.evaluate(() => five.map(({ isRunning }) => isRunning))).toEqual(Array(5).fill(true));
  await page.evaluate((group) => host.store.setGroupTools(group, { typeInField: false }), GROUP);
  release();
  expect((await turns).map(answerOf)).toEqual(['1111', '2222', '3333', '4444', '5555']);
  const seen = model.requests.map(({ messages }) => [...new Set(JSON.stringify(messages).match(/\d \* 1111/g))].join());
  expect(seen.sort()).toEqual([1, 1, 2, 2, 3, 3, 4, 4, 5, 5].map((factor) => `${factor} * 1111`));
});

test("the page's tools, WebMCP's too, appear once although it shares them, and one always-allow serves both ways", async () => {
  const { page, api } = await open(`await kit.connectPage({ ...address, tools }).ready;
    const inputSchema = { type: 'object', properties: { plant: { type: 'string' } }, required: ['plant'] };
    await document.modelContext.registerTool({ name: 'cart.add', description: 'Adds.', inputSchema, execute: ({ plant }) => 'Added ' + plant });`);
  const shared = async () => (await api.getGroup(GROUP)).tools;
  await expect.poll(shared).toHaveLength(6);
  const listed = await page.evaluate(() => host.listTools());
  expect(listed.map(({ server, definition }) => `${server} ${definition.name}`)).toEqual([
    ...['calculator', 'clickByText', 'readPageContent', 'typeInField', 'browser_storage', 'cart.add'].map(
      (name) => `page ${name}`,
    ),
    'gateway store__stock',
  ]);
  expect(listed[5].name).toMatch(/^cart_add_\w{8}$/);
  const add = (args) =>
    page.evaluate(
      (sent) => host.callTool('cart.add', sent, { onConsent: () => ({ action: 'accept', always: true }) }),
      args,
    );
  expect((await add({})).content[0].text).toMatch(/^Invalid arguments for cart.add/);
  expect((await add({ plant: 'fern' })).content[0].text).toBe('Added fern');
  await api.setAsk({ group: GROUP, ask: true });
  expect((await shared()).filter(({ alwaysAllowed }) => alwaysAllowed).map(({ originalName }) => originalName)).toEqual(
    ['cart.add'],
  );
});

test("a picker on the host's store has a switch for a tool that only the host knows", async () => {
  const { page } = await open(`await import('${gateway.url}/elements.js');
    document.body.append(Object.assign(document.createElement('tools-panel'), { store: host.store }));`);
  await page.getByRole('searchbox').fill('calculator');
  const toggle = page.getByRole('switch', { name: 'Calculator', exact: true });
  await toggle.click();
  await expect
    .poll(() => page.evaluate(async () => (await host.listTools()).map(({ name }) => name)))
    .not.toContain('calculator');
  expect(await toggle.isChecked()).toBe(false);
});
