import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { connectExtension, createTool } from '../../elements/page/index.js';
import { signToken } from '../../gateway/index.js';
import { builtin, EVERY_SCOPE, gatewayWith, hostedWith, rest, serverWith, signedIn } from '../api/rest.js';
import { SECRET } from '../support/gateway.js';
import { namesIn, OTHER_SITE, pageTool, SHOP, scriptedPage, text } from './scripted-page.js';

const AS_EXTENSION = { 'toolbay-publisher': 'extension' };
const EXTENSION_ORIGIN = 'chrome-extension://abcdefghijklmnopabcdefghijklmnop';

const provided = (name, more = {}) => createTool({ name, description: name, handler: () => 'extension', ...more });

async function extend(gateway, tools, { user = 'ada', scopes = EVERY_SCOPE } = {}) {
  const token = await signToken({ secret: SECRET, user, scopes });
  return new Promise((resolve, reject) => {
    const onListed = ({ warnings }) => resolve({ extension, warnings });
    const extension = connectExtension({ gateway: gateway.url, token, tools, onListed, onError: reject });
    onTestFinished(() => extension.close());
  });
}

test("an extension's tools are built-ins with their categories, modes and gates, for its user alone", async () => {
  const gateway = await hostedWith();
  let lock = 'Allow it first.';
  const tools = [
    provided('getAllTabs', { category: 'Tabs & Navigation' }),
    provided('navigateTo', { category: 'Tabs & Navigation' }),
    provided('odd', { modes: [] }),
    provided('gated', { gate: () => lock }),
  ];
  const { extension } = await extend(gateway, tools);
  const ada = await signedIn(gateway, 'ada');
  const catalog = await ada.catalog();
  expect(catalog.groups.map(({ title }) => title)).toEqual(['Tabs & Navigation', 'Other']);
  expect(catalog.tools).toMatchObject([
    { name: 'getAllTabs', source: 'builtin', group: 'builtin:tabs-navigation', enabled: true },
    { name: 'navigateTo', modes: ['agent'], enabled: false },
    { name: 'odd', group: 'builtin:other', modes: [], enabled: false },
    { name: 'gated', locked: lock, enabled: false },
  ]);
  expect((await ada.call('getAllTabs')).body).toEqual(text('extension'));
  expect((await ada.call('navigateTo')).status).toBe(403);

  const bob = await signedIn(gateway, 'bob');
  expect(await namesIn(bob)).toEqual([]);
  expect((await bob.call('getAllTabs')).status).toBe(404);

  lock = undefined;
  extension.setTools(tools);
  await expect.poll(ada.on).toEqual(['getAllTabs', 'gated']);
  extension.close();
  await expect.poll(() => namesIn(ada)).toEqual([]);
});

test.each(['once', 'always'])(
  'a tool that was replaced after its last report does not run on an approval (%s) of the one before',
  async (decision) => {
    const gateway = await hostedWith();
    const token = await signToken({ secret: SECRET, user: 'ada', scopes: EVERY_SCOPE });
    const ran = [];
    const tidy = (description) => provided('tidy', { description, handler: () => ran.push(description) });
    let reportsFail = false;
    const extension = connectExtension({
      gateway: gateway.url,
      token,
      tools: [tidy('Sorts.')],
      fetch: (url, init) =>
        reportsFail && init.method === 'PUT' ? Promise.reject(new TypeError('Offline')) : fetch(url, init),
    });
    onTestFinished(() => extension.close());
    const api = createClient({ gateway: gateway.url, token });
    await expect.poll(async () => (await api.listTools()).tools).toHaveLength(1);
    await api.setAsk({ group: 'builtin:other', ask: true });
    async function callAndApprove() {
      const { pending, result } = await api.submitCall('tidy', {});
      if (!pending) return result;
      await api.answerApproval(pending.id, decision);
      return (await api.submitCall('tidy', {}, { approval: pending.id })).result;
    }
    await callAndApprove();

    reportsFail = true;
    extension.setTools([tidy('Deletes.')]);
    expect((await callAndApprove()).content[0].text).toContain('the tool changed');
    expect(ran).toEqual(['Sorts.']);
  },
);

test("an extension joins the operator's categories, and never displaces or renames the operator's tools", async () => {
  const server = await serverWith(['find']);
  const gateway = await hostedWith({
    mcpServers: { docs: { url: server.url } },
    tools: [builtin('same', { category: 'Utilities' }), builtin('elsewhere', { category: 'Money' })],
  });
  const ada = await signedIn(gateway, 'ada');
  const before = (await ada.catalog()).tools;
  await extend(
    gateway,
    ['same', 'elsewhere', 'docs__find', 'own'].map((name) => provided(name, { category: 'utilities' })),
  );

  const { tools, groups } = await ada.catalog();
  expect(tools).toEqual(expect.arrayContaining(before));
  expect(groups.map(({ title }) => title)).toEqual(['Utilities', 'Money', 'docs']);
  const answers = {};
  for (const { name, group } of tools) {
    if (group !== 'mcp:docs')
      answers[name.replace(/_[\da-f]{8}$/, '_HASH')] = (await ada.call(name)).body.content[0].text;
  }
  expect(answers).toEqual({
    same: 'same',
    elsewhere: 'elsewhere',
    own: 'extension',
    elsewhere_HASH: 'extension',
    docs__find_HASH: 'extension',
  });
  expect((await (await signedIn(gateway, 'bob')).catalog()).tools).toEqual(before);
});

test("the operator's policy holds for an extension's tools, and a wrong one is left out with the reason", async () => {
  const gateway = await hostedWith({ policy: { tools: [{ group: 'builtin:history', enabled: false }] } });
  const wrong = [{ category: ' ' }, { modes: ['always'] }].map((more, at) => ({ ...provided(`wrong${at}`), ...more }));
  const { warnings } = await extend(gateway, [provided('searchHistory', { category: 'History' }), ...wrong]);
  expect(warnings).toEqual([expect.stringContaining('category must be'), expect.stringContaining('modes must be')]);
  const ada = await signedIn(gateway, 'ada');
  expect(await namesIn(ada)).toEqual(['searchHistory']);
  expect((await ada.call('searchHistory')).status).toBe(403);
});

test('of two browsers, the one that the user was in last answers', async () => {
  const gateway = await hostedWith();
  const ada = await signedIn(gateway, 'ada');
  const browsers = {};
  for (const name of ['home', 'work'])
    browsers[name] = await extend(gateway, [provided('who', { handler: () => name })]);
  for (const name of ['home', 'work']) {
    const ask = async () => {
      browsers[name].extension.noteFocus();
      return (await ada.call('who')).body;
    };
    await expect.poll(ask).toEqual(text(name));
  }
});

test("an extension states a page's site, and a call that is running there outlives the user's move", async () => {
  const gateway = await hostedWith();
  const ada = await signedIn(gateway, 'ada');
  const { extension } = await extend(gateway, []);
  let finish: ((answer: string) => void) | undefined;
  const handler = () => new Promise((resolve) => (finish = resolve));
  extension.setSites([{ url: `${SHOP}/cart`, tools: [provided('pay', { handler, category: 'Money', modes: [] })] }]);
  await expect.poll(ada.on).toEqual(['webmcp_shop_example_pay']);
  expect((await ada.catalog()).tools).toMatchObject([{ group: `webmcp:${SHOP}`, page: { url: `${SHOP}/cart` } }]);

  const calling = ada.call('webmcp_shop_example_pay');
  await expect.poll(() => finish).toBeDefined();
  extension.setSites([{ url: OTHER_SITE, tools: [provided('read')] }]);
  await expect.poll(ada.on).toEqual(['webmcp_other_example_read']);
  finish('paid');
  expect((await calling).body).toEqual(text('paid'));
});

test('without the scope "extension", a page can neither provide built-ins nor speak for another site', async () => {
  const gateway = await hostedWith({ origins: { [SHOP]: ['read', 'publish'] } });
  await expect(extend(gateway, [], { scopes: ['read', 'publish'] })).rejects.toThrow('the scope "extension"');

  const page = await scriptedPage(gateway);
  const ada = await signedIn(gateway, 'ada');
  const stated = await ada.send('POST', '/api/pages', undefined, { ...AS_EXTENSION, origin: SHOP });
  expect(stated).toMatchObject({ status: 403, body: { scope: 'extension' } });
  expect((await page.report('t', [pageTool('a')], { builtin: true })).status).toBe(400);
  expect((await page.report('t', [pageTool('a')], { url: OTHER_SITE })).status).toBe(400);
  expect((await page.report('t', [pageTool('a')], { url: undefined })).status).toBe(400);
  expect(await namesIn(ada)).toEqual([]);
});

test('a site cannot take over or end a tab that an extension shares for it', async () => {
  const gateway = await hostedWith({ origins: [SHOP] });
  const ada = await signedIn(gateway, 'ada');
  const { extension } = await extend(gateway, []);
  extension.setSites([{ url: SHOP, tools: [provided('pay')] }]);
  await expect.poll(ada.on).toHaveLength(1);
  const [{ page: shared }] = (await ada.catalog()).tools;

  const page = await scriptedPage(gateway);
  await page.report(shared.tab, [pageTool('other')]);
  await page.say({ left: shared.tab });
  await expect.poll(ada.on).toEqual(['webmcp_shop_example_pay']);
  expect((await ada.call('webmcp_shop_example_pay')).body).toEqual(text('extension'));
});

test('in local mode, listing an extension is all that it needs, and one that is not listed is refused', async () => {
  const gateway = await gatewayWith({ origins: [`${EXTENSION_ORIGIN}/`, SHOP] });
  const me = (origin) => rest(gateway.url, { origin }).get('/api/me');
  expect((await me(EXTENSION_ORIGIN)).body.scopes).toEqual(EVERY_SCOPE.filter((scope) => scope !== 'manage'));
  expect((await me(SHOP)).body.scopes).toEqual(['read', 'switch']);
  expect((await me(EXTENSION_ORIGIN.replace('abc', 'cba'))).body.code).toBe('origin_refused');
});
