import { afterAll, expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../cli/sandbox.js';
import { launchBrowser, searchPicker, toolSwitch } from '../e2e/browser.js';
import { connectPinned, notices } from '../fidelity/pinned-client.js';
import { startNginx } from '../support/nginx.js';
import { startPostgres } from '../support/postgres.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { CURRENT } from '../support/servers/revisions.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { startWorkshop } from '../support/servers/workshop.js';
import { AUTH, restOf, tokenFor, UNLIMITED } from './rest.js';

const postgres = await startPostgres();
afterAll(() => postgres.close());
const PATIENT = { timeout: 60_000 };

/** Scripts that each change a user's choices without a pause, and note what was acknowledged. */
async function startLoad(url) {
  let isRunning = true;
  const writers = await Promise.all(
    ['w1', 'w2', 'w3'].map(async (user) => ({ rest: restOf(url, await tokenFor(user)), acknowledged: [] })),
  );
  const running = writers.map(async ({ rest, acknowledged }) => {
    for (let n = 0; isRunning; n++) {
      const answer = await rest.leaveMark(`m${n}`).catch(() => undefined);
      if (answer?.status === 200) acknowledged.push(`m${n}`);
    }
  });
  const stop = () => {
    isRunning = false;
    return Promise.all(running);
  };
  onTestFinished(async () => void (await stop()));
  return {
    writers,
    stop,
    async goesOn() {
      const before = writers.map(({ acknowledged }) => acknowledged.length);
      await expect
        .poll(() => writers.every(({ acknowledged }, n) => acknowledged.length >= before[n] + 5), PATIENT)
        .toBe(true);
    },
  };
}

test('two replicas behind round-robin nginx serve a browser and MCP clients, and either can be killed under load', async () => {
  const workshop = await startWorkshop('shop', '2025-11-25');
  onTestFinished(() => workshop.close());
  const token = await tokenFor('ada');
  let html = '';
  const site = await listenOnLoopback((_request, response) =>
    response.setHeader('content-type', 'text/html').end(html),
  );
  onTestFinished(() => site.close());
  const { origin } = new URL(site.url);

  const box = sandbox();
  const mcpServers = { shop: { url: workshop.url } };
  box.write('toolbay.json', {
    ...(await postgres.newDatabase()),
    auth: AUTH,
    origins: [origin],
    limits: UNLIMITED,
    mcpServers,
  });
  const replicas = await Promise.all([box.serve(), box.serve()]);
  const nginx = await startNginx({
    upstreams: replicas.map(({ url }) => url),
    directives: 'add_header replica $upstream_addr;',
  });
  onTestFinished(() => nginx.close());

  html = `<script type="module" src="${nginx.url}/elements.js"></script>
    <tools-popover gateway="${nginx.url}" token="${token}"></tools-popover>`;
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(origin);
  await searchPicker(page, 'echo');
  const echo = toolSwitch(page, 'echo');
  const clients = await Promise.all(
    (['2025-11-25', CURRENT] as const).map((revision) =>
      connectPinned(`${nginx.url}/mcp`, revision, { token, name: 'ada' }),
    ),
  );
  onTestFinished(async () => void (await Promise.all(clients.map((client) => client.close()))));
  const [legacy] = clients;
  const script = restOf(nginx.url, token);

  /** A click in the page reaches the MCP clients, and a script's change reaches the page. */
  async function switchBothWays() {
    const heardBefore = legacy.heard.length;
    const saved = page.waitForResponse((response) => response.request().method() === 'PATCH' && response.ok());
    await echo.click();
    await saved;
    for (const client of clients) await expect(client.call('shop__echo', 'a')).rejects.toThrow('switched off');
    await expect.poll(() => notices(legacy.heard.slice(heardBefore), 'tools/list_changed'), PATIENT).not.toEqual([]);
    expect((await script.setTool('shop__echo', true)).status).toBe(200);
    await expect.poll(() => echo.isChecked(), PATIENT).toBe(true);
    for (const client of clients) expect(await client.call('shop__elicit', 'b')).toBe('ada on b');
  }

  const load = await startLoad(nginx.url);
  await load.goesOn();
  await switchBothWays();

  // Each in turn, since nobody knows which of them holds a client's stream.
  for (const [index, { child, ended, url }] of replicas.entries()) {
    child.kill('SIGKILL');
    await ended;
    await load.goesOn();
    await switchBothWays();
    if (index > 0) break;
    box.start(['serve', '--port', new URL(url).port]);
    const whoAnswers = async () => (await script.send('GET', '/health/ready')).headers.get('replica');
    await expect.poll(whoAnswers, PATIENT).toBe(new URL(url).host);
  }

  await load.stop();
  for (const { rest, acknowledged } of load.writers)
    expect(await rest.marks()).toEqual(expect.arrayContaining(acknowledged));
}, 240_000);

test('while a replica finishes its calls and stops, nginx takes every request to the other', async () => {
  let release: (result: object) => void;
  const on = { 'tools/call': () => new Promise((resolve) => (release = resolve)) };
  const server = await startScripted({ tools: [tool('hold')], on });
  onTestFinished(server.close);
  const box = sandbox();
  const limits = { ...UNLIMITED, drainMs: 100_000 };
  box.write('toolbay.json', {
    ...(await postgres.newDatabase()),
    auth: AUTH,
    limits,
    mcpServers: { a: { url: server.url } },
  });
  const [leaving, staying] = await Promise.all([box.serve(), box.serve()]);
  const nginx = await startNginx({ upstreams: [leaving.url, staying.url] });
  onTestFinished(() => nginx.close());
  const token = await tokenFor('ada');
  const held = restOf(leaving.url, token).call('a__hold');
  await expect.poll(() => release).toBeDefined();

  leaving.child.kill('SIGTERM');
  await expect.poll(() => leaving.stderr).toContain('Stopping');
  const statuses = [];
  for (const mark of 'abcd') statuses.push((await restOf(nginx.url, token).leaveMark(mark)).status);
  release({ content: [] });
  expect([...statuses, (await held).status, await leaving.ended]).toEqual([200, 200, 200, 200, 200, 0]);
});
