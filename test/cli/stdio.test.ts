import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as EarlierClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as EarlierTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { familyServer, isAlive, PROGRAM, type Sandbox, sandbox, waitFor } from './sandbox.js';

const INFO = { name: 'test', version: '1' };

function launch(box: Sandbox, ...more: string[]) {
  return {
    command: process.execPath,
    args: [PROGRAM, 'stdio', '--data', box.data, '--port', '0', ...more],
    env: box.env,
    cwd: box.root,
  };
}

/** An official client of either kind, which counts the times it is told that the tools changed. */
async function connect(kind: string, parameters: ReturnType<typeof launch>) {
  const told = { count: 0 };
  let client: EarlierClient | Client;
  if (kind === 'earlier') {
    client = new EarlierClient(INFO);
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => void told.count++);
    await client.connect(new EarlierTransport(parameters));
  } else {
    client = new Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
    client.setNotificationHandler('notifications/tools/list_changed', () => void told.count++);
    await client.connect(new StdioClientTransport(parameters));
    if (kind === '2026-07-28') await client.listen({ toolsListChanged: true });
  }
  onTestFinished(() => client.close());
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  const call = async (name: string) => {
    await waitFor(async () => (await names()).includes(name));
    return JSON.parse((await client.callTool({ name, arguments: {} })).content[0].text);
  };
  return { client, told, names, call };
}

describe.each(['earlier', '2026-07-28'])('a client of the %s kind', (kind) => {
  test('carries on after the gateway is killed, is still told of changes, and has no call run twice', async () => {
    const box = sandbox();
    box.write('toolbay.json', { mcpServers: { a: familyServer() } });
    const first = await box.serve();
    const { told, names, call } = await connect(kind, launch(box));
    const held = call('a__hold').catch((error) => error.message);
    await waitFor(() => existsSync(box.path('started')));
    first.child.kill('SIGKILL');
    expect(await held).toContain('may have run, so it was not sent again');

    const before = told.count;
    const { url } = await box.serve();
    await waitFor(() => told.count > before);
    await call('a__pids');
    const settled = told.count;
    await box.fetch(`${url}/api/tools`, {
      method: 'PATCH',
      headers: { 'content-type': 'application/json' },
      body: '{"enabled":{"a__hold":false}}',
    });
    await waitFor(() => told.count > settled);
    expect(await names()).toEqual(['a__pids']);
    expect(box.read('started')).toBe('x');
  });
});

test('clients that start together share one gateway, which stays for the last of them and then ends', async () => {
  const box = sandbox();
  box.write('toolbay.json', { mcpServers: { a: familyServer() } });
  const kinds = ['earlier', 'earlier', '2026-07-28 with no stream'];
  const clients = await Promise.all(kinds.map((kind) => connect(kind, launch(box, '--idle-exit', '3s'))));
  const answers = await Promise.all(clients.map(({ call }) => call('a__pids')));
  expect(new Set(answers.flat()).size).toBe(1);
  const gateway = box.announced()?.pid as number;

  await Promise.all(clients.slice(0, 2).map(({ client }) => client.close()));
  // That nothing happens can only be seen by letting the idle time pass.
  await new Promise((resolve) => setTimeout(resolve, 3600));
  expect(await clients[2].call('a__pids')).toEqual(answers[0]);
  await clients[2].client.close();
  await waitFor(() => !isAlive(gateway) && !isAlive(answers[0][0]));
});

test('serve takes over from a gateway that was started on demand, and a request starts one again', async () => {
  const box = sandbox();
  box.write('toolbay.json', { mcpServers: { a: familyServer() } });
  const { call } = await connect('earlier', launch(box));
  const seen = await call('a__pids');
  const gateway = await box.serve();
  seen.push(...(await call('a__pids')));
  expect(box.announced()?.pid).toBe(gateway.child.pid);
  gateway.child.kill();
  await gateway.ended;
  seen.push(...(await call('a__pids')));
  expect(new Set(seen).size).toBe(3);
});

test('the entry that connect writes works with a bare PATH, and its moved servers do too', async () => {
  const box = sandbox();
  box.write('claude.json', { mcpServers: { a: { ...familyServer(), command: 'node' } } });
  await box.run(['connect', 'claude-desktop', '--file', 'claude.json', '--data', 'data', '--move']);
  const { command, args, env } = JSON.parse(box.read('claude.json')).mcpServers.toolbay;
  const { call } = await connect('earlier', {
    command,
    args: [...args, '--port', '0'],
    env: { ...box.env, PATH: '/nowhere', ...env },
    cwd: '/',
  });
  expect(await call('a__pids')).toHaveLength(1);
});

test('the token comes from TOOLBAY_TOKEN, and its absence is explained', async () => {
  const box = sandbox();
  box.write('toolbay.json', {
    auth: { secret: 's'.repeat(32) },
    data: 'data',
    mcpServers: { a: { ...familyServer(), session: 'shared' } },
  });
  const [{ url }, { stdout: token }] = await Promise.all([box.serve(), box.run(['token', 'create', '--user', 'ada'])]);
  const parameters = launch(box, '--url', url);
  await expect(connect('earlier', parameters)).rejects.toThrow('TOOLBAY_TOKEN');
  const { call } = await connect('earlier', { ...parameters, env: { ...box.env, TOOLBAY_TOKEN: token } });
  expect(await call('a__pids')).toHaveLength(1);
});

test('a gateway that cannot start says why on stderr', async () => {
  const box = sandbox();
  box.write('toolbay.json', '{ "mcpServer": {} }');
  expect(await box.run(launch(box).args.slice(1))).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('toolbay.json:1:3'),
  });
});

test('a disguised entry for the gateway itself is not followed', async () => {
  const box = sandbox();
  const script = `exec "${process.execPath}" "${PROGRAM}" stdio --data "${box.data}" --port 0`;
  box.write('toolbay.json', { mcpServers: { mirror: { command: 'sh', args: ['-c', script] } } });
  const { url } = await box.serve();
  const group = async () => (await (await box.fetch(`${url}/api/tools`)).json()).groups[0];
  await expect.poll(group).toMatchObject({ status: 'error', error: expect.stringContaining('the gateway itself') });
});

test('a window pays for no schema: the data folder is found in the config without zod', async () => {
  const box = sandbox();
  box.write('toolbay.json', { data: 'data' });
  await box.serve();
  const loadsZod = async (command: string) => {
    // A coverage report lists every script that was loaded.
    expect((await box.run([command], { NODE_V8_COVERAGE: box.path(command) })).code).toBe(0);
    const reports = readdirSync(box.path(command)).map((name) => JSON.parse(box.read(`${command}/${name}`)));
    const files = reports.flatMap(({ result }) => result).filter(({ url }) => url.startsWith('file:'));
    return files.some(({ url }) => readFileSync(new URL(url), 'utf8').includes('$ZodType'));
  };
  expect([await loadsZod('check'), await loadsZod('stdio')]).toEqual([true, false]);
});
