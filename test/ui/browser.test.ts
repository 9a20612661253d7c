import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { rest } from '../api/rest.js';
import { launch, startSite, violationsOf, visit } from '../elements/pages.js';
import { gatewayBehind, providerWith } from '../sign-in/setup.js';
import { SECRET } from '../support/gateway.js';
import { luaValue, standInBrowser, startStage, tokenFor } from './stage.js';

const site = await startSite();
const limits = { callsPerSecond: 100_000 };
const [browser, local, hosted] = await Promise.all([
  launch(),
  startStage({ limits }),
  startStage({ limits, auth: { secret: SECRET }, origins: [site.origin], ui: { timeLimitMs: 1500 } }),
]);
const [agent, ada, bob, context] = await Promise.all([
  local.agent(),
  hosted.agent('ada'),
  hosted.agent('bob'),
  browser.newContext(),
]);
afterAll(async () => {
  await browser.close();
  await Promise.all([local.close(), hosted.close(), site.close()]);
});

const example = (name) => readFileSync(`gateway/features/ui/bundle/resources/examples/${name}.lua`, 'utf8');
const app = (name, html, fields = {}) =>
  `ui.view("${name}", ${luaValue(html)}); app = ui.app("/${name}", ui.presenter("${name}"):new(${luaValue(fields)}))`;
const focusOf = (field) => field.evaluate((input) => [input.matches(':focus'), input.value, input.selectionStart]);

async function open(url) {
  const visited = await visit(context, url);
  visited.page.setDefaultTimeout(40_000);
  onTestFinished(() => visited.page.close());
  return visited;
}
const openApp = async (path) => open((await agent.call('ui_status')).url + path);

test('an MCP client builds a to-do app, the user fills it in, and each follows the other', async () => {
  const opened = standInBrowser(local);
  const { base_dir, url, install_needed } = await agent.call('ui_configure');
  expect(install_needed).toBe(true);
  await agent.call('ui_install');
  await agent.run(readFileSync(join(base_dir, 'resources/examples/todo.lua'), 'utf8'));
  expect(await agent.call('ui_open_browser')).toEqual({ url: `${url}/?conserve=true`, opened: true });
  await expect.poll(opened).toEqual([`${url}/?conserve=true`]);

  const { page, errors } = await open(opened()[0]);
  // With no pause for the session to empty the field.
  await page.getByLabel('New task').pressSequentially('Water the fern\n<b>Order</b> pots\nSweep\n');
  await page.getByText('3 of 3 left').waitFor();
  await page.getByRole('checkbox', { name: 'Water the fern' }).check();
  await page.getByRole('button', { name: 'Remove Sweep' }).click();
  const waiting = agent.run('ui.wait(50, "finished")');
  await page.getByRole('button', { name: 'Send to assistant' }).click();
  const tasks = [
    { title: 'Water the fern', done: true },
    { title: '<b>Order</b> pots', done: false },
  ];
  expect(await waiting).toEqual({ name: 'finished', data: tasks });
  expect(await agent.run('todo.tasks')).toEqual(tasks);

  await agent.run('todo.tasks[2].title = "Order clay pots"; todo.tasks[2].done = true');
  await page.getByRole('checkbox', { name: 'Order clay pots', checked: true }).waitFor();
  await page.getByText('0 of 2 left').waitFor();
  expect([await page.title(), errors]).toEqual(['To do', []]);
});

test("on a hosted gateway, an endless loop is stopped while another user's page and calls go on", async () => {
  await Promise.all([ada.run('kept = 1'), bob.run(example('todo'))]);
  const { page } = await open(`${hosted.url}/ui/todo?conserve=true`);
  await page.getByLabel('Token').fill(await tokenFor('bob'));
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.getByText('0 of 0 left').waitFor();

  let end: string | undefined;
  const looping = ada.fail('while true do end').then((message) => {
    end = message;
  });
  let answered = 0;
  while (!end) answered = await bob.run('count = (count or 0) + 1; todo.draft = count; return count');
  await looping;
  expect(end).toMatch(/^code:1: stopped after .*ui\.timeLimitMs/);
  // A gateway that was held up would have answered one call before the loop and one after.
  expect(answered).toBeGreaterThan(3);
  await expect.poll(() => page.getByLabel('New task').inputValue()).toBe(String(answered));
  expect(await ada.run('kept')).toBe(1);
});

test('with no browser, or one that fails, the URL is given instead', async () => {
  const { url } = await agent.call('ui_status');
  standInBrowser(local);
  for (const command of ['none', join(local.root, 'missing')]) {
    vi.stubEnv('BROWSER', command);
    expect(await agent.call('ui_open_browser', { path: '/todo', conserve: false })).toEqual({
      url: `${url}/todo`,
      opened: false,
      message: expect.stringMatching(/no browser.*open the url/i),
    });
  }
  expect((await agent.attempt('ui_open_browser', { path: '/a b' })).isError).toBe(true);
});

test('tabs share one connection, and a new one takes the place of the one at its path', async () => {
  const few = await startStage({ limits: { streamsPerUser: 1 } });
  onTestFinished(few.close);
  // Not an MCP client, which has a stream of its own.
  const builder = rest(few.url);
  const run = (code) => builder.call('ui_run', { code });
  await run(`${app('one', '<h1>{{word}}</h1>')}; ${app('two', '<h1>{{word}}!</h1>')}; word = "first"`);
  const { url } = (await builder.call('ui_status')).body.structuredContent;
  const { page: opener } = await open(site.put('/opener', ''));
  // As the system opens one: with no history.
  async function openTab(path, heading) {
    const opening = context.waitForEvent('page');
    await opener.evaluate((url) => void window.open(url, '_blank', 'noopener'), `${url}${path}?conserve=true`);
    const tab = await opening;
    onTestFinished(() => tab.close());
    await tab.getByRole('heading', { name: heading }).waitFor();
    return tab;
  }
  const [first, other, again] = [
    await openTab('/one', 'first'),
    await openTab('/two', 'first!'),
    await openTab('/one', 'first'),
  ];
  await expect.poll(() => first.isClosed()).toBe(true);
  await run('word = "second"');
  for (const tab of [other, again]) await tab.getByRole('heading', { name: 'second' }).waitFor();
  expect((await builder.stream('/api/ui/events')).status).toBe(429);
});

test('typing keeps its focus and caret while rows move, and while edited files reload', async () => {
  const lua = (word) => `Rows = ui.presenter("Rows", { rows = { { id = 1, text = "" }, { id = 2, text = "" } } })
    function Rows:word() return "${word}" end
    rows = ui.app("/rows", rows or Rows:new())`;
  const html = (tag) =>
    `<${tag}>{{word}}</${tag}><input ui-each="row in rows" aria-label="Row {{row.id}}" ui-value="row.text">`;
  local.write('.ui/apps/rows/Rows.html', html('h1'));
  local.write('.ui/apps/rows/app.lua', lua('Before'));
  const { page, errors } = await openApp('/rows');
  const field = page.getByLabel('Row 2', { exact: true });
  await field.focus();
  await agent.run('stop = ui.every(0.1, function() table.insert(rows.rows, 1, table.remove(rows.rows)) end)');
  for (const key of 'fern') {
    await Promise.all([page.keyboard.type(key), agent.run('table.insert(rows.rows, 1, { id = #rows.rows + 1 })')]);
  }
  await page.keyboard.press('ArrowLeft');
  await agent.run('stop()');
  await expect
    .poll(() => agent.run('for _, row in ipairs(rows.rows) do if row.id == 2 then return row.text end end'))
    .toBe('fern');
  expect(await focusOf(field)).toEqual([true, 'fern', 3]);

  local.write('.ui/apps/rows/app.lua', lua('After'));
  await page.getByRole('heading', { name: 'After', level: 1 }).waitFor();
  local.write('.ui/apps/rows/Rows.html', html('h2'));
  await page.getByRole('heading', { name: 'After', level: 2 }).waitFor();
  expect([await focusOf(field), errors]).toEqual([[true, 'fern', 3], []]);
});

test('a saved app shows as soon as it is opened, and its rows take edits of equal texts, numbers, ids and choices', async () => {
  const html = `<input ui-each="i, _ in names" aria-label="Name {{i}}" ui-value="names[i]">
    <input ui-each="i, _ in scores" type="number" aria-label="Score {{i}}" ui-value="scores[i]">
    <p ui-each="i, row in rows"><input aria-label="Id {{i}}" ui-value="row.id">
      <input type="radio" aria-label="{{row.a}}" value="{{row.a}}" ui-value="row.pick">
      <input type="radio" aria-label="{{row.b}}" value="{{row.b}}" ui-value="row.pick"></p>
    <output>{{json.encode(self)}}</output>`;
  const rows = [
    { id: 'a', a: 'Tea', b: 'Coffee' },
    { id: 'b', a: 'Cat', b: 'Dog' },
  ];
  const file = local.write('.ui/apps/quiz/app.lua', app('quiz', html, { names: ['', ''], scores: [1, 2], rows }));
  onTestFinished(() => rmSync(file));
  standInBrowser(local);
  vi.stubEnv('BROWSER', 'none');
  const { url } = await agent.call('ui_open_browser', { path: '/quiz', conserve: false, session: 'quiz' });
  const { page } = await open(url);
  for (const [label, text, shown] of [
    ['Name 1', 'A', '"names":["A",""]'],
    ['Id 1', 'ax', '"id":"ax"'],
    ['Score 1', '', '"scores":[null,2]'],
    ['Score 1', '0.123456789012345', '"scores":[0.123456789012345,2]'],
  ]) {
    const field = page.getByLabel(label);
    await field.fill(text);
    await page.getByText(shown).waitFor();
    expect((await focusOf(field)).slice(0, 2)).toEqual([true, text]);
  }
  for (const pick of ['Tea', 'Dog']) {
    await page.getByLabel(pick).click();
    await page.getByText(`"pick":"${pick}"`).waitFor();
  }
  expect(await page.getByRole('radio', { checked: true }).count()).toBe(2);
  expect(await page.getByLabel('Score 1').inputValue()).toBe('0.123456789012345');
});

test("a form's controls keep their types, links lead to other apps, and a failed action is told to both", async () => {
  await agent.run(
    `${example('form')}\n${app('start', '<a href="/booking">Book</a><button ui-action="gone.x = 1">Fail</button>')}`,
  );
  const { page } = await openApp('/start');
  await page.getByRole('button', { name: 'Fail' }).click();
  await page
    .getByRole('alert')
    .getByText(/view start:1: attempt to index/)
    .waitFor();
  expect((await agent.attempt('ui_run', { code: '1' })).notes).toContain('view start:1:');

  await page.getByRole('link', { name: 'Book' }).press('Enter');
  // An edit that is lost on the way is sent again, and its notice goes.
  await page.route('**/api/ui/inputs*', (route) => route.abort(), { times: 1 });
  await page.getByLabel('Name').fill('Ada');
  await expect.poll(() => agent.run('booking.answer.name')).toBe('Ada');
  await page.getByRole('alert').waitFor({ state: 'detached' });
  await page.getByLabel('Guests').fill('7');
  await page.getByLabel('Room').selectOption('Loft');
  await page.getByLabel('Dinner').check();
  await page.getByLabel('Remind me').uncheck();
  await page.getByRole('button', { name: 'Book' }).click();
  await page.getByText('The Loft seats six.').waitFor();
  await page.getByLabel('Guests').fill('6');
  await page.getByLabel('Guests').press('Enter');
  const answer = { name: 'Ada', guests: 6, room: 'Loft', meal: 'Dinner', remind: false, notes: '' };
  expect((await agent.run('ui.wait(50, "booked")')).data).toEqual(answer);
  expect(new URL(page.url()).pathname).toBe('/booking');
  await page.goBack();
  await page.getByRole('button', { name: 'Fail' }).waitFor();
});

test('the examples have no WCAG violation in any theme, and each theme has the accent that it lists', async () => {
  const all = '<div ui-view="todo"></div><div ui-view="form"></div><div ui-view="dashboard"></div>';
  await agent.run(`${example('dashboard')}\nform = Booking:new(); ${app('all', all)}`);
  const { page } = await openApp('/all');
  const button = page.getByRole('button', { name: 'Add' });
  for (const { name, accent } of (await agent.call('ui_theme', { action: 'list' })).themes) {
    await page.emulateMedia({ colorScheme: 'light', reducedMotion: 'reduce' });
    await agent.run(`ui.theme("${name}")`);
    const colour = `rgb(${[...Buffer.from(accent.slice(1), 'hex')].join(', ')})`;
    await expect.poll(() => button.evaluate((element) => getComputedStyle(element).backgroundColor)).toBe(colour);
    expect(await violationsOf(page)).toEqual([]);
  }
});

test('under a sub-path, signing in through a provider leads back to the app that was asked for', async () => {
  const provider = await providerWith();
  const { url } = await gatewayBehind(provider, { path: '/bay', auth: { clientId: 'console' }, builtins: ['ui'] });
  provider.addClient('console', `${url}/`);
  const address = `${url}/ui/shop/orders?conserve=true`;
  const { page } = await open(address);
  await page.getByRole('button', { name: /^Continue with/ }).click();
  await page.getByLabel('Account').fill('ada');
  await page.getByRole('button', { name: 'Continue', exact: true }).click();
  await page.getByText('Nothing to show yet').waitFor();
  expect(page.url()).toBe(address);
});

test('an address that starts with two slashes does not send the user to another site', async () => {
  const { url } = await agent.call('ui_status');
  const { page } = await open(`${url}//${new URL(site.put('/away', '<h1>Away</h1>')).host}/away?state=1`);
  await page.getByText(/Nothing is at|Away/).waitFor();
  expect(new URL(page.url()).origin).toBe(url);
});

describe('<tool-view> in a page with no policy of its own', () => {
  async function embed(path) {
    const token = await tokenFor('ada');
    const body = `<script type="module" src="${hosted.url}/elements.js"></script><button style="height: 4em">Outside</button>
      <tool-view gateway="${hosted.url}" token="${token}" path="${path}" style="--toolbay-accent: rgb(1, 2, 3)"></tool-view>`;
    return open(site.put(path, body));
  }

  test("uses Toolbay's elements and the page's tokens, and comes back when it is moved or its session restarts", async () => {
    const html =
      '<tools-popover></tools-popover><tool-form schema="{{schema}}" ui-value="answer"></tool-form><b class="accent">{{answer and answer.plant}}</b>';
    await ada.run(
      app('parts', html, { schema: { type: 'object', properties: { plant: { type: 'string', title: 'Plant' } } } }),
    );
    const { page, errors } = await embed('/parts');
    await page.getByRole('textbox', { name: 'Plant' }).fill('Aloe');
    expect(await page.locator('b', { hasText: 'Aloe' }).evaluate((b) => getComputedStyle(b).color)).toBe(
      'rgb(1, 2, 3)',
    );
    await page.getByRole('button', { name: /^Tools, 6/ }).waitFor();
    await page.locator('tool-view').evaluate((view) => document.body.prepend(view));
    await ada.run('app.answer = { plant = "Fern" }');
    await page.locator('b', { hasText: 'Fern' }).waitFor();
    await ada.call('ui_configure');
    await page.getByText('Nothing to show yet').waitFor();
    expect(errors).toEqual([]);
  });

  test('keeps bound values as text, loads nothing, and draws nothing outside its box', async () => {
    const leak = `${site.origin}/leak`;
    const html = `<style>.cover { position: fixed; inset: 0; z-index: 9999 }</style><div class="cover"></div>
      <main style="position: relative; z-index: 10000"><p title="{{markup}}">{{markup}}</p><img src="{{leak}}" alt="">
      <p style="background: {{css}}">Styled</p><svg><rect fill="{{css}}" width="9" height="9"/></svg>
      <a href="{{script}}">Script</a><input type="{{kind}}" aria-label="Secret">
      <form ui-if="not hidden"><input name="remove" id="parentElement"><button>Send</button></form>
      <tool-result result="{{result}}" format="markdown"></tool-result></main>`;
    const markup = `"><img src="${leak}" onerror="window.ran = true">`;
    const result = { content: [{ type: 'text', text: `# Result\n\n![picture](${leak}) [Out](${leak}) ${markup}` }] };
    const fields = {
      leak,
      markup,
      result,
      css: `url(${leak})`,
      script: 'javascript:window.ran = true',
      kind: 'password',
    };
    const { page, errors } = await embed('/hostile');
    const requests = [];
    const note = (request) => requests.push(request.url());
    context.on('request', note);
    onTestFinished(() => void context.off('request', note));
    await ada.run(app('hostile', html, fields));

    expect(await page.getByTitle(markup).textContent()).toBe(markup);
    expect(await page.getByLabel('Secret').evaluate(({ type }) => type)).toBe('text');
    for (const name of ['Out', 'Script']) await page.getByRole('link', { name }).click();
    for (const name of ['Send', 'Outside']) await page.getByRole('button', { name }).click();
    await ada.run('app.hidden = true');
    await page.getByRole('button', { name: 'Send' }).waitFor({ state: 'detached' });
    expect(requests.filter((url) => !url.startsWith(hosted.url))).toEqual([]);
    expect([await page.evaluate(() => window.ran), context.pages().length, errors]).toEqual([undefined, 1, []]);
  });
});
