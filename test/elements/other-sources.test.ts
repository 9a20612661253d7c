// Kinds of source that the elements have no code for, in the console of a real gateway.
import type { Browser } from 'playwright';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { createTool, signToken } from '../../gateway/index.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { launch, violationsOf, visit } from './pages.js';

const readPage = createTool({
  name: 'read_page',
  description: 'Reads a page of the handbook.',
  inputSchema: { type: 'object', properties: { page: { type: 'string' } }, required: ['page'] },
  handler: ({ page }) => `All about ${page}.`,
});
const listPages = createTool({ name: 'list_pages', description: 'Lists the titles.', handler: () => 'holidays' });

let browser: Browser;
beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

async function openConsole() {
  let archive: object = { tools: [], error: 'The archive is being moved.' };
  let changed = () => {};
  const server = await startScripted({ tools: [tool('search', { description: 'Finds things.' })] });
  const gateway = await startGateway({
    auth: { secret: SECRET },
    builtins: [],
    mcpServers: { docs: { url: server.url, title: 'Docs' } },
    sources: [
      {
        kind: 'wiki',
        list: () => [
          { id: 'handbook', title: 'Handbook', tools: [readPage, listPages] },
          { id: 'archive', title: 'Archive', ...archive },
        ],
        watch(listener) {
          changed = listener;
        },
      },
      // This kind is also the key of one of the picker's strings.
      { kind: 'offline', list: () => [{ id: 'drafts', title: 'Drafts', tools: [] }] },
    ],
  });
  const token = await signToken({
    secret: SECRET,
    user: 'ada',
    scopes: ['read', 'switch', 'call', 'approve', 'manage'],
  });
  const { page, errors } = await visit(browser, gateway.url);
  onTestFinished(async () => {
    await page.close();
    await gateway.close();
    await server.close();
  });
  await page.getByLabel('Token').fill(token);
  await page.getByRole('button', { name: 'Sign in' }).click();
  const panel = page.locator('tools-panel');
  await panel.getByRole('button', { name: 'Docs Connected 1 of 1' }).waitFor();
  return {
    page,
    panel,
    errors,
    client: createClient({ gateway: gateway.url, token }),
    mendArchive() {
      archive = { tools: [listPages] };
      changed();
    },
  };
}

test('their groups follow the servers under one heading, with a status also while they have no tools', async () => {
  const { page, panel, errors, mendArchive } = await openConsole();
  await panel.getByRole('button', { name: 'Handbook Connected 2 of 2' }).waitFor();
  await panel.getByRole('button', { name: 'Drafts Connected' }).waitFor();
  await panel.getByRole('button', { name: 'Archive Error' }).waitFor();
  await panel.getByText('The archive is being moved.').waitFor();
  expect(await panel.locator('[part=heading]').allTextContents()).toEqual(['MCP servers', 'Other sources']);
  expect(await violationsOf(page)).toEqual([]);

  mendArchive();
  await panel.getByRole('button', { name: 'Archive Connected 1 of 1' }).waitFor();
  await panel.getByText('4 of 4 tools on').waitFor();
  expect(errors.filter((error) => !error.includes('401'))).toEqual([]);
});

test('their tools are switched together, found, switched alone, detailed and costed', async () => {
  const { panel, client } = await openConsole();
  const switches = async () =>
    Object.fromEntries((await client.getGroup('wiki:handbook')).tools.map((each) => [each.originalName, each.enabled]));
  await panel.getByRole('checkbox', { name: 'All Handbook tools' }).uncheck();
  await expect.poll(switches).toEqual({ read_page: false, list_pages: false });

  await panel.getByRole('searchbox').fill('reads a page');
  await panel.getByRole('switch', { name: 'read_page' }).check();
  expect(await panel.getByRole('switch').count()).toBe(1);
  await expect.poll(switches).toEqual({ read_page: true, list_pages: false });

  await panel.getByRole('button', { name: 'Details of read_page' }).click();
  await panel.locator('tool-details').getByText('handbook__read_page').waitFor();
  await panel.locator('tool-details').getByRole('checkbox').check();
  await expect.poll(async () => (await client.getTool('handbook__read_page')).ask).toBe('user');

  await panel.getByRole('button', { name: 'What costs most' }).click();
  await panel.getByRole('rowheader', { name: 'Handbook' }).waitFor();
});

test('their tools can be tried in the inspector', async () => {
  const { page } = await openConsole();
  const inspector = page.locator('tool-inspector');
  await inspector.getByRole('group', { name: 'Handbook' }).getByRole('option', { name: 'read_page' }).click();
  await inspector.getByRole('textbox', { name: 'page' }).fill('holidays');
  await inspector.getByRole('button', { name: 'Run', exact: true }).click();
  await inspector.getByText('All about holidays.').waitFor();
});
