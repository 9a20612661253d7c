import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Browser } from 'playwright';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { startFixtureGateway } from './fixture-gateway.js';
import { launch, startSite, violationsOf, visit } from './pages.js';

const MAX_PICKER_BYTES = 25_000;

vi.setConfig({ testTimeout: 180_000 });

let browser: Browser;
let site: Awaited<ReturnType<typeof startSite>>;
let gateway: Awaited<ReturnType<typeof startFixtureGateway>>;

beforeAll(async () => {
  site = await startSite();
  [browser, gateway] = await Promise.all([
    launch(['--enable-features=WebMCP']),
    startFixtureGateway([site.origin], { builtins: ['reminders', 'ui'] }),
  ]);
});
afterAll(() => Promise.all([browser?.close(), site?.close(), gateway?.close()]));

const script = (query = '') => `<script type="module" src="${gateway.url}/elements.js${query}"></script>`;

async function signIn() {
  const token = await gateway.signIn(crypto.randomUUID(), ['read', 'switch', 'call', 'approve', 'manage']);
  return {
    token,
    attributes: `gateway="${gateway.url}" token="${token}"`,
    client: createClient({ gateway: gateway.url, token }),
  };
}

test('the picker is one script of at most 25 KB gzipped, and other tags load when first used', async () => {
  const { attributes } = await signIn();
  const { page, scripts } = await visit(
    browser,
    site.put(
      '/embed',
      `<script>Object.defineProperty(document, 'modelContext', {});Object.defineProperty(navigator, 'modelContext', {})</script>${script()}<tools-popover ${attributes}></tools-popover>`,
    ),
  );
  await page.getByRole('button', { name: /^Tools, / }).click();
  await page.getByRole('searchbox').fill('finds');
  await page.getByRole('switch', { name: 'search' }).uncheck();
  expect(scripts).toEqual(['/bay/elements.js']);
  expect(gzipSync(readFileSync('dist/browser/elements.js')).length).toBeLessThanOrEqual(MAX_PICKER_BYTES);

  await page.evaluate(
    (html) => document.body.insertAdjacentHTML('beforeend', html),
    `<p><mcp-servers ${attributes}></mcp-servers></p>`,
  );
  await page.getByRole('button', { name: 'Reconnect Docs' }).waitFor();
});

test('every element works under a strict CSP with Trusted Types', async () => {
  const { attributes, client } = await signIn();
  const { origin } = new URL(gateway.url);
  const policy = `default-src 'none'; script-src ${origin}; connect-src ${origin}; img-src 'self'; require-trusted-types-for 'script'; trusted-types lit-html`;
  const { modules } = JSON.parse(readFileSync('dist/custom-elements.json', 'utf8'));
  const tags: string[] = modules.flatMap(({ declarations }) => declarations.flatMap(({ tagName }) => tagName ?? []));
  const inside = tags.map((tag) => `<${tag}></${tag}>`).join('');
  const url = site.put('/strict', `${script()}<toolbay-provider ${attributes}>${inside}</toolbay-provider>`, {
    'content-security-policy': policy,
  });
  const { page, errors } = await visit(browser, url);
  await page.evaluate((tags) => Promise.all(tags.map((tag) => customElements.whenDefined(tag))).then(() => {}), tags);
  await page.getByRole('button', { name: /^Tools, / }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('searchbox').fill('finds');
  await dialog.getByRole('switch', { name: 'search' }).uncheck();
  await expect.poll(async () => (await client.getTool('docs__search')).enabled).toBe(false);
  expect((await dialog.boundingBox())?.width).toBe(400);
  expect(errors).toEqual([]);
});

test('loading the script twice is harmless', async () => {
  const { attributes } = await signIn();
  const body = `${script('?v=1')}${script('?v=2')}<toolbay-provider ${attributes}><tools-panel></tools-panel><mcp-servers></mcp-servers></toolbay-provider>`;
  const { page, errors } = await visit(browser, site.put('/twice', body));
  await page.getByRole('checkbox', { name: 'All Docs tools' }).uncheck();
  await page.getByRole('button', { name: 'Reconnect Docs' }).waitFor();
  expect(errors).toEqual([]);
});

test("the picker finds the tools of Chromium's own WebMCP, and keeps their switches over a reload", async () => {
  const { attributes, client } = await signIn();
  const { page, errors } = await visit(
    browser,
    site.put('/native', `${script()}<tools-panel ${attributes}></tools-panel>`),
  );
  const offer = async () => {
    await page.evaluate(() =>
      document.modelContext.registerTool({
        name: 'add_to_cart',
        description: 'Adds a plant.',
        inputSchema: { type: 'object' },
        execute: () => 'ok',
      }),
    );
    await page.getByRole('searchbox').fill('plant');
    return page.getByRole('switch', { name: 'add_to_cart' });
  };
  await (await offer()).uncheck();
  await expect.poll(async () => (await client.getGroup(`webmcp:${site.origin}`)).choices).toHaveLength(1);
  await page.reload();
  expect(await (await offer()).isChecked()).toBe(false);
  expect(errors).toEqual([]);
});

test('with the local store, two tabs stay in step with no gateway behind them', async () => {
  const url = site.put(
    '/local',
    `${script()}<tools-panel></tools-panel><script type="module">
      import { createLocalStore } from '${gateway.url}/elements/local-store.js';
      document.querySelector('tools-panel').store = createLocalStore({ tools: [{ name: 'draw', category: 'Art' }] });
    </script>`,
  );
  const context = await browser.newContext();
  const [first, second] = [await visit(context, url), await visit(context, url)];
  await second.page.getByText('1 of 1 tool on').waitFor();
  await first.page.getByRole('checkbox', { name: 'All Art tools' }).uncheck();
  await second.page.getByText('0 of 1 tool on').waitFor();
  expect([...first.errors, ...second.errors]).toEqual([]);
});

test('a hidden tab gives up its connection, and catches up when it is shown', async () => {
  const { token, attributes, client } = await signIn();
  const page = await browser.newPage();
  await page.clock.install();
  await page.goto(site.put('/hidden', `${script()}<tools-panel ${attributes}></tools-panel>`));
  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  await page.getByRole('button', { name: 'Docs Connected 3 of 3' }).waitFor();
  await setHidden(true);
  await page.clock.fastForward(10_000);
  await expect.poll(() => gateway.traffic(token).open).toBe(0);
  await client.setGroup('mcp:docs', false);
  await setHidden(false);
  await page.getByRole('button', { name: 'Docs Connected 0 of 3' }).waitFor();
});

test('the console asks for a token, and then switches tools, under a sub-path', async () => {
  const { token, client } = await signIn();
  const { page, errors } = await visit(browser, gateway.url);
  const enter = async (text: string) => {
    await page.getByLabel('Token').fill(text);
    await page.getByRole('button', { name: 'Sign in' }).click();
  };
  await enter('wrong');
  await page.getByText('did not accept that token').waitFor();
  expect(await violationsOf(page)).toEqual([]);
  await enter(token);
  await page.getByRole('checkbox', { name: 'All Docs tools' }).uncheck();
  await expect.poll(async () => (await client.getTool('docs__search')).enabled).toBe(false);
  await page.getByText(`${gateway.url}/mcp`).waitFor();
  await page.getByRole('button', { name: 'Reconnect Docs' }).waitFor();
  expect(await violationsOf(page)).toEqual([]);
  expect(errors.filter((error) => !error.includes('401'))).toEqual([]);
});
