// <tool-agent> in Chromium, on a page of another origin under a strict CSP, with the real gateway and the real tools.
import { readFileSync } from 'node:fs';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { createTool } from '../../core/create-tool.js';
import { launch, startSite, violationsOf, visit } from '../elements/pages.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { startWorkshop } from '../support/servers/workshop.js';
import { answerOf, callsOf, gate, outcomesOf, startStage } from './stage.js';

vi.setConfig({ testTimeout: 180_000 });

const says = (text) => ({ content: [{ type: 'text', text }] });
const upstream = await startScripted({
  tools: [
    tool('stock', {
      inputSchema: { type: 'object', properties: { shop: { type: 'string', 'x-mcp-header': 'Shop' } } },
    }),
  ],
  on: { 'tools/call': ({ arguments: args }) => says(`12 in ${args.shop}`) },
});
const bank = await startScripted({
  tools: [tool('link')],
  on: {
    async 'tools/call'({ arguments: { url } }, { ask }) {
      const { result } = await ask('elicitation/create', {
        mode: 'url',
        url,
        message: 'Link your bank.',
        elicitationId: url,
      });
      return says(JSON.stringify(result));
    },
  },
});
const workshop = await startWorkshop('workshop', '2026-07-28');
const inContext = (name, context, more = {}) =>
  createTool({ name, description: 'Helps.', inputSchema: { type: 'object' }, context, handler: () => name, ...more });
const [browser, site] = await Promise.all([launch(), startSite()]);
const { gateway, model, script, signIn } = await startStage({
  origins: [site.origin],
  mcpServers: {
    store: { url: upstream.url },
    workshop: { url: workshop.url, default: 'off' },
    bank: { url: bank.url, default: 'off' },
  },
  tools: [inContext('report', 'workflow'), inContext('lookUp', 'web-search', { gate: () => 'Add a search key.' })],
});
// One context, so that the modules are compiled once and the users share a browser's storage.
const context = await browser.newContext();
afterAll(() => Promise.all([browser.close(), site.close(), upstream.close(), workshop.close(), bank.close()]));

const GROUP = `webmcp:${site.origin}`;
const POLICY = `default-src 'none'; img-src 'self'; script-src 'self' ${gateway.url}; connect-src ${gateway.url}; require-trusted-types-for 'script'`;
const BODY = `<button id="enter">Sign In</button> <p id="said" role="status"></p>
  <form><label>Name <input name="name"></label> <label>Email <input name="email" type="email"></label>
  <label>Note <textarea name="note"></textarea></label> <button>Order</button></form>`;
site.put(
  '/watch.js',
  `window.violations = []; addEventListener('securitypolicyviolation', (event) => violations.push(event.blockedURI));`,
);

let visited: Awaited<ReturnType<typeof visit>>;
afterEach(async () => {
  expect(await visited.page.evaluate(() => window.violations)).toEqual([]);
  // The browser logs each refusal that a test asks for.
  expect(visited.errors.filter((error) => !/status of (401|404|429|502)|ERR_FAILED/.test(error))).toEqual([]);
  await Promise.all(context.pages().map((page) => page.close()));
});

/** `props` is source: the element's properties. */
async function open({ script: more = '', props = '...address', scopes = undefined } = {}) {
  const { address, api } = await signIn(scopes);
  const path = `/${crypto.randomUUID()}`;
  site.put(
    `${path}.js`,
    `import '${gateway.url}/elements.js';
    import * as kit from '${gateway.url}/elements/page.js';
    const address = ${JSON.stringify(address)};
    const tools = [kit.calculator, kit.clickByText, kit.readPageContent, kit.typeInField, kit.browser_storage];
    const say = (text) => { document.querySelector('#said').textContent = text; };
    document.querySelector('#enter').onclick = () => say('Signed in');
    document.forms[0].onsubmit = (event) => { event.preventDefault(); say('Sent ' + [...new FormData(event.target).values()].join('|')); };
    window.turns = [];
    addEventListener('agent-turn', ({ detail }) => turns.push(detail.turn));
    addEventListener('agent-host', ({ detail }) => { window.host = detail.host; });
    ${more}
    window.chat = Object.assign(document.createElement('tool-agent'), { id: 'chat', pageTools: tools, ${props} });
    document.body.append(chat);`,
  );
  const html = `${BODY}<script src="/watch.js"></script><script type="module" src="${path}.js"></script>`;
  visited = await visit(context, site.put(path, html, { 'content-security-policy': POLICY }));
  const { page } = visited;
  await page.waitForFunction(() => window.host);
  const field = page.getByRole('textbox', { name: 'Message' });
  const button = (name) => page.getByRole('button', { name, exact: true });
  return {
    page,
    api,
    field,
    button,
    log: page.getByRole('log'),
    said: () => page.locator('#said').textContent(),
    press: (name) => button(name).click(),
    async type(text) {
      await field.fill(text);
      await field.press('Enter');
    },
    /** The next turn that ends. */
    ended: async () => (await page.waitForFunction(() => turns.shift())).jsonValue(),
  };
}

test('"sqrt(16) + 5" gives 9 through the calculator; its tokens and its messages can be looked into', async () => {
  const { page, type, ended, log, press } = await open();
  script(
    ({ request }) => ({ calls: [['calculator', { expression: request }]] }),
    ({ last }) => `It is **${last}**.`,
  );
  await type('sqrt(16) + 5');
  await ended();
  expect(await log.locator('strong').textContent()).toBe('9');
  await log.getByRole('button', { name: /^Calculator Done/ }).waitFor();
  await page.getByText('240 tokens').click();
  await page.getByRole('row', { name: 'sqrt(16) + 5 200 40' }).waitFor();

  await page.evaluate(() => document.body.append(Object.assign(document.createElement('mcp-debug'), { for: 'chat' })));
  const debug = page.locator('mcp-debug');
  const names = () => debug.locator('summary .name').allTextContents();
  await debug.getByLabel('Show').selectOption('JSON-RPC');
  await debug.getByLabel('Filter').fill('"server":"page"');
  await expect.poll(names).toEqual(expect.arrayContaining(['tools/call', 'tools/list', 'initialize']));
  await debug.getByLabel('Filter').fill('SQRT(16) tools/call');
  await expect.poll(names).toEqual(['tools/call']);
  await debug.getByText('tools/call').click();
  expect(await debug.locator('.pair').innerText()).toMatch(/Request.*sqrt\(16\).*Reply.*9/s);
  expect(await debug.getByLabel('Connections').innerText()).toMatch(/page ready.*gateway ready/s);
  expect(await violationsOf(page)).toEqual([]);
  const [file] = await Promise.all([page.waitForEvent('download'), press('Export')]);
  expect(JSON.parse(readFileSync(await file.path(), 'utf8')).entries).toMatchObject([
    { method: 'tools/call', reply: { result: says('9') }, durationMs: expect.any(Number) },
  ]);
  await debug.getByLabel('Filter').fill('');
  await debug.getByLabel('Show').selectOption('Statistics');
  await debug.getByRole('row', { name: /^calculator 1 0/ }).waitFor();
  await press('Clear');
  await debug.getByText('Nothing yet.').waitFor();
});

test('"Click Login" misses, reads the page, and clicks "Sign In"', async () => {
  const { type, ended, press, said } = await open();
  script(
    { calls: [['clickByText', { text: 'Login' }]] },
    ({ last }) => (last.startsWith('Error: ') ? { calls: [['readPageContent', {}]] } : 'It did not miss.'),
    ({ last }) => ({ calls: [['clickByText', { text: /\[button "(.+?)"/.exec(last)[1] }]] }),
    'You are signed in.',
  );
  await type('Click Login');
  await press('Always allow');
  const turn = await ended();
  expect(outcomesOf(turn)).toEqual(['clickByText failed', 'readPageContent done', 'clickByText done']);
  expect(callsOf(turn)[1].result.content[0].text, 'the chat is no part of the page').not.toContain('Click Login');
  expect(callsOf(turn)[2].arguments).toEqual({ text: 'Sign In' });
  expect(await said()).toBe('Signed in');
});

test('a form with three fields is filled, and submitted only once the user allows it', async () => {
  const { page, type, ended, press, said } = await open();
  const values = { Name: 'Ada', Email: 'ada@example.com', Note: 'Two ferns, please' };
  const typing = Object.entries(values).map(([field, text]) => ['typeInField', { field, text }]);
  script({ calls: [...typing, ['clickByText', { text: 'Order' }]] }, 'Sent.');
  await type('Order two ferns for Ada');
  await press('Always allow');
  await page.getByRole('group', { name: 'Arguments' }).getByText('"Order"').waitFor();
  expect(await said()).toBe('');
  await press('Allow once');
  expect((await ended()).status).toBe('done');
  expect(await said()).toBe('Sent Ada|ada@example.com|Two ferns, please');
});

test('3.14159 * 5^2 is calculated, stored and read back', async () => {
  const { page, type, ended, press } = await open();
  script(
    { calls: [['calculator', { expression: '3.14159 * 5^2' }]] },
    ({ last }) => ({ calls: [['browser_storage', { action: 'set', key: 'area', value: last }]] }),
    { calls: [['browser_storage', { action: 'get', key: 'area' }]] },
    ({ last }) => `The area is ${last}.`,
  );
  await type('Work out the area and keep it');
  await press('Always allow');
  expect(answerOf(await ended())).toBe('The area is 78.53975.');
  expect(await page.evaluate(() => localStorage.getItem('toolbay-notes:area'))).toBe('78.53975');
});

test("a tool switched off mid-conversation in the composer's picker is neither offered nor run", async () => {
  const { page, api, type, ended, said } = await open();
  const calls = [
    ['clickByText', { text: 'Sign In' }],
    ['store__stock', { shop: 'Köln' }],
  ];
  const before = upstream.received('tools/call').length;
  const { opened, open: release } = gate();
  script({ calls: [calls[1]] }, { calls, until: opened }, { calls }, 'I may not.');
  await type('Sign in, and count the stock');
  // While the model is answering a request that offered both.
  await expect.poll(() => model.requests).toHaveLength(2);
  await page.getByRole('button', { name: /^Tools, / }).click();
  for (const name of ['clickByText', 'stock']) {
    await page.getByRole('searchbox').fill(name);
    await page.getByRole('switch', { name: /^(click|stock)/i, checked: true }).click();
  }
  await expect.poll(async () => (await api.getTool('store__stock')).enabled).toBe(false);
  release();
  const turn = await ended();
  const offered = model.requests.map(({ tools }) =>
    tools.map((entry) => entry.function.name).filter((name) => /click|stock/.test(name)),
  );
  expect(offered).toEqual([['clickByText', 'store__stock'], ['clickByText', 'store__stock'], [], []]);
  const [first, ...refused] = callsOf(turn).map(({ result }) => result.content[0].text);
  expect(first).toBe('12 in Köln');
  expect(refused).toEqual(Array(4).fill(expect.stringContaining('switched off')));
  expect(upstream.received('tools/call')).toHaveLength(before + 1);
  expect(await said()).toBe('');
});

const REPLACEABLE = `window.ran = [];
  const definitionOf = (description) => ({ name: 'tidy', description, inputSchema: { type: 'object' } });
  const run = (description) => () => ran.push(description);
  window.give = (description) => { chat.pageTools = [kit.createTool({ ...definitionOf(description), handler: run(description) })]; };
  let registration;
  window.register = (description) => {
    registration?.abort();
    registration = new AbortController();
    return document.modelContext.registerTool({ ...definitionOf(description), execute: run(description) }, { signal: registration.signal });
  };`;

test.each([
  ['give', ''],
  ['register', 'await kit.connectPage(address).ready;'],
])("a page's tool that is replaced while its approval is open does not run, and asks anew (%s)", async (how, setUp) => {
  const { page, type, ended, press, log } = await open({ script: `${REPLACEABLE}${setUp}` });
  const offer = async (description) => {
    await page.evaluate(([name, text]) => window[name](text), [how, description]);
    await expect.poll(async () => JSON.stringify(await page.evaluate(() => host.listTools()))).toContain(description);
  };
  await offer('Sorts the cart.');
  script({ calls: [['tidy', {}]] }, { calls: [['tidy', {}]] }, 'Done.');
  await type('Tidy up');
  await log.getByText('Sorts the cart.').waitFor();
  await offer('Empties the cart.');
  await log.getByText('Empties the cart.').waitFor();
  expect(await page.evaluate(() => ran)).toEqual([]);
  await press('Allow once');
  const turn = await ended();
  expect(outcomesOf(turn)).toEqual(['tidy failed', 'tidy done']);
  expect(callsOf(turn)[0].result.content[0].text).toContain('the tool changed');
  expect(await page.evaluate(() => ran)).toEqual(['Empties the cart.']);
});

test('five agents run at once and share no message; their tabs are renamed, closed and brought back by keyboard', async () => {
  const { page, type, ended, press, button, log } = await open({
    script: 'await kit.connectPage({ ...address, tools }).ready;',
  });
  const { opened, open: release } = gate();
  script(
    ({ request }) => ({ calls: [['calculator', { expression: request }]], until: opened }),
    ({ last }) => last,
  );
  const factors = [1, 2, 3, 4, 5];
  for (const factor of factors) {
    if (factor > 1) await press('Start a new chat');
    await type(`${factor} * 1111`);
    await expect.poll(() => model.open).toBe(factor);
  }
  await button('Start a new chat').press('Enter');
  await page.locator('[part=notice]').getByText('5 chats are open').waitFor();
  release();
  for (const _ of factors) await ended();
  const seen = model.requests.map(({ messages }) => [...new Set(JSON.stringify(messages).match(/\d \* 1111/g))].join());
  expect(seen.sort()).toEqual([1, 1, 2, 2, 3, 3, 4, 4, 5, 5].map((factor) => `${factor} * 1111`));
  expect(await page.getByRole('tab', { name: 'Has a new answer' }).count()).toBe(4);

  await page.getByRole('tab', { selected: true }).focus();
  for (const factor of factors) {
    await page.keyboard.press('ArrowRight');
    await expect.poll(() => log.locator('[part=answer]').allInnerTexts()).toEqual([String(factor * 1111)]);
  }
  await page.keyboard.press('F2');
  await page.keyboard.type('Fives\n');
  await page.getByRole('tab', { name: 'Fives' }).press('Delete');
  await expect.poll(() => page.getByRole('tab').count()).toBe(4);
  await press('Undo');
  await page.getByRole('tab', { name: 'Fives', selected: true }).waitFor();
  await log.getByText('5555').waitFor();
});

test('a chat survives a reload and reaches other browser tabs, but never another user', async () => {
  const { page, type, ended, log, field, press } = await open();
  script('Ferns like shade.');
  await type('A secret about ferns');
  await ended();
  const other = (await visit(context, page.url())).page;
  await other.getByRole('log').getByText('Ferns like shade.').waitFor();
  script('And water.');
  await type('More');
  await other.getByRole('log').getByText('And water.').waitFor();
  await other.close();

  script({ text: 'They also', until: new Promise(() => {}) });
  await type('Even more');
  await log.getByText('They also').waitFor();
  await field.press('Escape');
  await log.getByText('Stopped.').waitFor();
  await expect.poll(() => model.open).toBe(0);
  await page.reload();
  await log.getByText('They also').waitFor();
  script('They also spread.');
  await press('Continue');
  await ended();
  expect(model.requests.at(-1).messages[1].content).toBe('A secret about ferns');

  const use = (token) => page.evaluate((token) => void Object.assign(chat, { token }), token);
  const hers = await page.evaluate(() => chat.token);
  await use((await signIn()).address.token);
  await log.getByText('How can I help?').waitFor();
  expect(await page.evaluate(() => chat.shadowRoot.innerHTML + JSON.stringify(host.trace))).not.toMatch(
    /ferns|spread/i,
  );
  await use(hers);
  await log.getByText('They also spread.').waitFor();
  await use('expired');
  await page.getByText('The assistant is not available').waitFor();
  expect(await page.evaluate(() => chat.shadowRoot.innerHTML)).not.toMatch(/ferns|spread/i);
});

test('nothing is sent while the gateway cannot say who the user is, or once it is someone else', async () => {
  const { page, type, ended, log, field } = await open();
  script('Noted.');
  await type('My secret');
  await ended();
  await page.route(`${gateway.url}/api/me`, (route) => route.abort());
  await type('Anyone there?');
  await page.locator('[part=notice]').getByText('Your message was not sent. Offline.').waitFor();
  expect(await field.inputValue()).toBe('Anyone there?');
  // As a cookie does when someone else signs in in another browser tab.
  const authorization = `Bearer ${(await signIn()).address.token}`;
  await page.route(`${gateway.url}/api/me`, (route) =>
    route.continue({ headers: { ...route.request().headers(), authorization } }),
  );
  await type('And another');
  await log.getByText('My secret').waitFor({ state: 'detached' });
  await log.waitFor();
  expect(model.requests.filter(({ messages }) => /My secret.*And another/.test(JSON.stringify(messages)))).toEqual([]);
});

test("Markdown streams in and loads nothing; a provider's error is explained, and the chat goes on", async () => {
  const { page, type, ended, log, press, field } = await open();
  const { opened, open: release } = gate();
  const fetched = [];
  page.on('request', (request) => fetched.push(request.url()));
  const text = `# Ferns\n\n![leaf](${site.origin}/leak.png) <img src="/leak.png"> [x](javascript:alert(1))\n\n${'- one\n'.repeat(60)}- last`;
  script({ text, until: opened, breaks: 'drop' });
  await type('Tell me');
  await log.getByRole('listitem').getByText('last').waitFor();
  await expect.poll(() => log.evaluate((box) => box.scrollTop)).toBeGreaterThan(0);
  expect(await log.locator('img, a[href^=javascript]').count()).toBe(0);
  await log.evaluate((box) => box.scrollTo(0, 0));
  await press('Go to the latest message');
  release();
  const messages = [(await ended()).error.message];
  await log.getByRole('heading', { name: 'Ferns' }).waitFor();
  for (const reply of [{ status: 401 }, { status: 429 }, { status: 503 }, { text: 'Half', finish: 'length' }]) {
    await log.getByText(messages.at(-1)).waitFor();
    script(reply);
    await press('Try again');
    messages.push((await ended()).error.message);
  }
  expect(new Set(messages).size).toBe(5);
  expect(await field.evaluate((input) => input.getRootNode().activeElement === input)).toBe(true);
  script(' and the rest.');
  await press('Continue');
  await ended();
  expect(
    model.requests
      .at(-1)
      .messages.slice(1, 3)
      .map(({ content }) => content),
  ).toEqual(['Tell me', 'Half']);
  expect(fetched.filter((url) => url.includes('leak'))).toEqual([]);

  await type('x'.repeat(50_001));
  await page.locator('[part=notice]').getByText('the most is 50,000').waitFor();
  expect(await field.inputValue()).toHaveLength(50_001);
});

test("an approval, a server's use of the model and its question are each put to the user in the call's card", async () => {
  const { page, api, type, ended, press, log } = await open({
    script: `document.body.append(Object.assign(document.createElement('tool-approval'), address));`,
  });
  await api.setTools({ workshop__sample: true, workshop__elicit: true });
  await api.setAsk({ group: 'mcp:store', ask: true });
  const calls = [
    ['store__stock', { shop: 'Bonn' }],
    ['workshop__sample', { word: 'rhyme' }],
    ['workshop__elicit', { word: 'Who <b>are</b> you?' }],
  ];
  model.script = ({ request, step }) => (request === 'rhyme' ? 'thyme' : step ? 'Done.' : { calls });
  await type('Go');
  const deny = page.getByRole('button', { name: 'Deny' });
  await log.getByRole('button', { name: 'Deny' }).waitFor();
  await expect.poll(() => deny.count(), { message: "the page's inbox leaves it to the chat" }).toBe(1);
  await page.evaluate(() => chat.toggleAttribute('hidden'));
  await page.locator('body > tool-approval').getByRole('button', { name: 'Deny' }).waitFor();
  await page.evaluate(() => chat.toggleAttribute('hidden'));
  await log.getByRole('button', { name: 'Deny' }).click();

  await log.getByRole('group', { name: 'What the model will be sent' }).getByText('rhyme').waitFor();
  expect(model.requests).toHaveLength(1);
  await press('Allow once');

  await log.getByText('Who <b>are</b> you?').waitFor();
  const name = log.getByRole('textbox');
  await name.waitFor();
  expect(await violationsOf(page)).toEqual([]);
  await name.fill('Ada');
  await name.press('Enter');
  const turn = await ended();
  expect(outcomesOf(turn)).toEqual(['store__stock denied', 'workshop__sample done', 'workshop__elicit done']);
  expect(
    callsOf(turn)
      .slice(1)
      .map(({ result }) => result.content[0].text),
  ).toEqual(['thyme', 'Ada']);
  await log.getByRole('button', { name: /Denied/ }).waitFor();
});

test("a server's link is shown whole and opens only when the user presses it; one that is no web address is declined", async () => {
  const { page, api, type, ended, press, log } = await open();
  await api.setTools({ bank__link: true });
  const url = site.put('/link?code=1', '<h1>Your bank</h1>');
  script({ calls: ['javascript:alert(1)', `${url}0`, url].map((url) => ['bank__link', { url }]) }, 'Linked.');
  await type('Link it');
  await log.locator('[part=question]').getByText(`${url}0`, { exact: true }).waitFor();
  await press('Decline');
  await log.locator('[part=question]').getByText(url, { exact: true }).waitFor();
  expect(context.pages()).toEqual([page]);
  const link = log.getByRole('link', { name: `Open ${new URL(url).host}` });
  const [tab] = await Promise.all([context.waitForEvent('page'), link.click()]);
  await tab.waitForURL(url);
  expect(await tab.evaluate(() => [window.opener, document.referrer])).toEqual([null, '']);
  expect(callsOf(await ended()).map(({ result }) => JSON.parse(result.content[0].text))).toEqual(
    ['decline', 'decline', 'accept'].map((action) => ({ action })),
  );
});

test("a pinned profile decides the gateway's tools and the page's, whichever is active; an unknown one is explained", async () => {
  const { page, api, type, ended } = await open();
  const setBoth = (isOn) =>
    Promise.all([api.setTools({ store__stock: isOn }), api.setGroupTools(GROUP, { calculator: isOn })]);
  await setBoth(false);
  await api.saveProfile('Quiet');
  await setBoth(true);
  const calls = [
    ['store__stock', { shop: 'Ulm' }],
    ['calculator', { expression: '1' }],
  ];
  script({ calls }, 'Done.');
  await type('Unpinned');
  expect(outcomesOf(await ended())).toEqual(['store__stock done', 'calculator done']);
  await page.evaluate(() => chat.setAttribute('profile', 'Quiet'));
  const turn = await page.evaluate(() => chat.send('Pinned'));
  expect(outcomesOf(turn)).toEqual(['store__stock failed', 'calculator failed']);
  await page.evaluate(() => chat.setAttribute('profile', 'Gone'));
  await page
    .locator('[part=state]')
    .getByText(/profile.*Gone/)
    .waitFor();
  await expect(page.evaluate(() => chat.forget())).rejects.toThrow('were not deleted');
});

test('each context that has tools has a switch, which also holds in the middle of a turn', async () => {
  const { page, type, ended } = await open();
  const workflow = page.getByRole('switch', { name: 'Workflow' });
  await page.getByRole('switch', { name: 'Web search', disabled: true }).press('Space');
  await page.locator('[part=notice]').getByText('Add a search key.').waitFor();
  await workflow.check();
  const { opened, open: release } = gate();
  script({ calls: [['report', {}]] }, { calls: [['report', {}]], until: opened }, 'Done.');
  await type('Report');
  await expect.poll(() => model.requests).toHaveLength(2);
  await workflow.uncheck();
  release();
  expect(outcomesOf(await ended())).toEqual(['report done', 'report failed']);
  const offered = model.requests.map(({ tools }) =>
    tools.flatMap(({ function: { name } }) => name.match(/report|lookUp/) ?? []),
  );
  expect(offered).toEqual([['report'], ['report'], []]);
});

test("with no model it says how to set one up, and it works with the local store and the site's own", async () => {
  const { page, type, ended, log } = await open({
    script: `const { createLocalStore } = await import('${gateway.url}/elements/local-store.js');`,
    props: `store: createLocalStore({ tools, key: null }), user: 'ada'`,
  });
  await page.getByRole('heading', { name: 'Set up a model' }).waitFor();
  await page.evaluate(() => {
    const call = { id: 'one', function: { name: 'calculator', arguments: '{"expression":"6*7"}' } };
    chat.modelFunction = ({ messages }) => {
      const { role, content } = messages.at(-1);
      return { choices: [{ message: role === 'tool' ? { content: `It is ${content}.` } : { tool_calls: [call] } }] };
    };
  });
  await type('Six sevens');
  expect(answerOf(await ended())).toBe('It is 42.');
  const become = async (user) => {
    const before = await page.evaluateHandle(() => host);
    await page.evaluate((user) => chat.setAttribute('user', user), user);
    await page.waitForFunction((before) => host && host !== before, before);
  };
  await become('bob');
  await log.getByText('How can I help?').waitFor();
  await become('ada');
  await log.getByText('It is 42.').waitFor();
  await page.evaluate(() => chat.forget());
  await become('bob');
  await become('ada');
  await log.getByText('How can I help?').waitFor();
});

test("the page's tools, WebMCP's too, appear once although it shares them, and one always-allow serves both ways", async () => {
  const { page, api } = await open({
    script: `await kit.connectPage({ ...address, tools }).ready;
    const inputSchema = { type: 'object', properties: { plant: { type: 'string' } }, required: ['plant'] };
    await document.modelContext.registerTool({ name: 'cart.add', description: 'Adds.', inputSchema, execute: ({ plant }) => 'Added ' + plant });`,
  });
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
