// Runs the manual's curl and nginx snippets as they are written, but for their addresses.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { signToken } from '../../gateway/index.js';
import { PROGRAM, sandbox } from '../cli/sandbox.js';
import { restClient, SIGNED_IN, scripted, stage } from '../faults/stage.js';
import { servedLocally } from '../local-key/stage.js';
import { SECRET } from '../support/gateway.js';
import { startNginxWith } from '../support/nginx.js';
import { tool } from '../support/servers/scripted.js';

const ADDRESS = /(?:https?:\/\/|localhost|127\.0\.0\.1)[\w.:-]*/g;
const says = { 'tools/call': (params) => ({ content: [{ type: 'text', text: JSON.stringify(params.arguments) }] }) };
const limits = { firstListWaitMs: 600_000 };

/** The page's snippet that holds `words`. Each of its addresses must have a stand-in, so that none is ever reached. */
function snippet(page: string, words: string, standIns: Record<string, string>): string {
  const blocks = [...readFileSync(`docs/${page}`, 'utf8').matchAll(/^```\w+\n(.*?)^```/gms)];
  const found = blocks.map(([, code]) => code).filter((code) => code.includes(words));
  expect(found).toHaveLength(1);
  return found[0].replace(ADDRESS, (address) => standIns[address] ?? expect.unreachable(`${address} has no stand-in`));
}

async function inShell(script: string, box = sandbox(), env = {}): Promise<string> {
  const commands = 'curl() { command curl --fail-with-body -sS "$@"; }; toolbay() { "$NODE" "$PROGRAM" "$@"; }';
  const options = { cwd: box.root, env: { ...box.env, NODE: process.execPath, PROGRAM, ...env } };
  return (await promisify(execFile)('sh', ['-ec', `${commands}\n${script}`], options)).stdout;
}

test('access.md: a script makes a token in local mode and lists the tools', async () => {
  const { url, box } = await servedLocally();
  const script = snippet('reference/access.md', 'toolbay open', { 'localhost:8420': url });
  expect(await inShell(script, box, { BROWSER: box.path('browser') })).toMatch(/#ticket=.*"name":"a__pids"/s);
});

test('scripting.md: a script lists the tools, switches one on and calls it', async () => {
  const docs = await scripted({ tools: [tool('search')], on: says });
  const { url, box } = await servedLocally({ mcpServers: { docs: { url: docs.url, default: 'off' } } });
  const printed = await inShell(snippet('scripting.md', '/call -d', { 'localhost:8420': url }), box);
  expect(printed).toMatch(/"name":"docs__search".*"enabled":false.*ferns/s);
});

test('scripting.md: a script adds a server with a key', async () => {
  const [docs, gateway] = [await scripted({ tools: [tool('search')] }), await servedLocally({ mcpServers: {} })];
  const standIns = { 'localhost:8420': gateway.url, 'https://docs.example': new URL(docs.url).origin };
  await inShell(snippet('scripting.md', '/api/servers -d', standIns), gateway.box);
  await expect.poll(gateway.owner.on).toEqual(['docs__search']);
  expect(docs.received('tools/list')[0].headers['x-key']).toBe('YOUR_KEY');
});

test('scripting.md: a script makes a tool ask first', async () => {
  const files = await scripted({ tools: [tool('write_file')], on: says });
  const { url, box, gateway, owner } = await servedLocally({ mcpServers: { files: { url: files.url } } });
  await inShell(snippet('scripting.md', '/api/ask -d', { 'localhost:8420': url }), box);
  const answer = owner.call('files__write_file');
  const waiting = async () => (await owner.get('/api/approvals')).text;
  await expect.poll(waiting).toContain('files__write_file');
  gateway.child.kill();
  await answer;
  expect(files.received('tools/call')).toEqual([]);
});

test('hosting.md: an operator makes a token and lists the users', async () => {
  const box = sandbox();
  box.write('toolbay.json', { ...SIGNED_IN, data: box.data });
  const { url } = await box.serve();
  await restClient(url, await signToken({ secret: SECRET, user: 'ada' })).catalog();
  const printed = await inShell(snippet('hosting.md', '--user ops', { 'https://tools.example': url }), box);
  expect(printed).toContain('"ada"');
});

test('scripting.md: a script exports the refused calls', async () => {
  const docs = await scripted({ tools: [tool('search'), tool('drop')], on: says });
  const gateway = await stage({ ...SIGNED_IN, mcpServers: { docs: { url: docs.url, default: ['search'] } }, limits });
  const TOKEN = await signToken({ secret: SECRET, user: 'ada', scopes: ['call'] });
  for (const name of ['docs__search', 'docs__drop']) await restClient(gateway.url, TOKEN).call(name);
  const script = snippet('scripting.md', 'refused.csv', { 'localhost:8420': gateway.url });
  const box = sandbox();
  await inShell(script, box, { TOKEN });
  expect(box.read('refused.csv').match(/docs__\w+/g)).toEqual(['docs__drop']);
});

/** nginx refuses a body over 1 MB unless it is told otherwise. */
async function expectLongCallsToPass(url: string) {
  const text = 'x'.repeat(2_000_000);
  expect((await restClient(url).call('docs__search', { text })).text).toHaveLength(text.length + '{"text":""}'.length);
}

test("hosting.md: nginx's location serves a gateway under a sub-path", async () => {
  const docs = await scripted({ tools: [tool('search')], on: says });
  const gateway = await stage({ mcpServers: { docs: { url: docs.url } }, limits });
  const location = snippet('hosting.md', 'location /toolbay/', { 'http://127.0.0.1:8420': gateway.url });
  const nginx = await startNginxWith((address) => `server { listen ${address};\n${location}}`);
  onTestFinished(nginx.close);
  await expectLongCallsToPass(`${nginx.url}/toolbay`);
});

test("hosting.md: nginx's server goes on while one of two gateways is down", async () => {
  const docs = await scripted({ tools: [tool('search')], on: says });
  const options = { mcpServers: { docs: { url: docs.url } }, limits };
  const [first, second] = [await stage(options), await stage(options)];
  const nginx = await startNginxWith((address) =>
    snippet('hosting.md', 'upstream toolbay', {
      '127.0.0.1:8080': address,
      '127.0.0.1:8421': new URL(first.url).host,
      '127.0.0.1:8422': new URL(second.url).host,
      'http://toolbay': 'http://toolbay',
    }),
  );
  onTestFinished(nginx.close);
  await first.close();
  await expectLongCallsToPass(nginx.url);
  await expectLongCallsToPass(nginx.url);
});
