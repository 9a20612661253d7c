import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  LoggingMessageNotificationSchema,
  ResourceUpdatedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startGateway } from '../support/gateway.js';
import { PATIENT, stage } from './stage.js';

const { resolve } = createRequire(import.meta.url);
const command = (server) => ({
  command: process.execPath,
  args: [resolve(`@modelcontextprotocol/server-${server}/dist/index.js`)],
});

function createClient(roots: () => string[]) {
  const capabilities = { sampling: {}, elicitation: { form: {}, url: {} }, roots: { listChanged: true } };
  const client = new Client({ name: 'test', version: '1' }, { capabilities });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots().map((uri) => ({ uri })) }));
  client.setRequestHandler(ElicitRequestSchema, ({ params }) =>
    params.mode === 'url'
      ? { action: 'accept' }
      : { action: 'accept', content: { name: 'Ada', interpretation: 'snake' } },
  );
  client.setRequestHandler(CreateMessageRequestSchema, ({ params }) => ({
    role: 'assistant',
    model: 'none',
    content: { type: 'text', text: JSON.stringify(params) },
  }));
  return client;
}

describe('server-everything gives the same through the gateway as directly', () => {
  const [direct, through] = [createClient(() => ['file:///work']), createClient(() => ['file:///work'])];
  let gateway: Awaited<ReturnType<typeof startGateway>>;

  beforeAll(async () => {
    const everything = { ...command('everything'), env: { MARK: 'set' } };
    gateway = await startGateway({ mcpServers: { everything: { ...everything, prefix: false } }, limits: PATIENT });
    await direct.connect(new StdioClientTransport({ ...everything, stderr: 'ignore' }));
    await through.connect(new StreamableHTTPClientTransport(new URL(gateway.mcpUrl)));
    // It adds some of its tools after the handshake.
    for (const client of [direct, through]) {
      await vi.waitUntil(async () => JSON.stringify(await client.listTools()).includes('simulate-research'), 60_000);
    }
  });
  afterAll(async () => {
    await Promise.all([direct.close(), through.close()]);
    await gateway.close();
  });

  /** Does the same on both clients, and compares all but clock times. */
  async function expectSame(act: (client: Client) => Promise<unknown>) {
    const [expected, actual] = (await Promise.all([act(direct), act(through)])).map((outcome) =>
      JSON.parse(JSON.stringify(outcome).replace(/\d+:\d\d:\d\d(\s[AP]M)?/g, 'time')),
    );
    expect(expected.isError).toBeFalsy();
    expect(actual).toEqual(expected);
    return actual;
  }

  const CALLS = {
    echo: { message: 'hello' },
    'get-annotated-message': { messageType: 'error', includeImage: true },
    'get-resource-links': { count: 3 },
    'get-resource-reference': { resourceType: 'Text', resourceId: 2 },
    'get-structured-content': { location: 'Chicago' },
    'get-sum': { a: 0.1, b: 0.2 },
    'get-tiny-image': {},
    'get-roots-list': {},
    'gzip-file-as-resource': { name: 'a.gz', data: 'data:text/plain,hello', outputType: 'resource' },
    'trigger-long-running-operation': { duration: 0.01, steps: 2 },
    'trigger-elicitation-request': {},
    'trigger-url-elicitation': { url: 'https://example.com/sign-in', elicitationId: 'one' },
    'trigger-sampling-request': { prompt: 'hello' },
  };
  const TESTED_BELOW = ['get-env', 'simulate-research-query', 'toggle-simulated-logging', 'toggle-subscriber-updates'];

  test('for its lists', async () => {
    const { tools } = await expectSame((client) => client.listTools());
    expect(tools.map((tool) => tool.name).sort()).toEqual([...Object.keys(CALLS), ...TESTED_BELOW].sort());
    await expectSame((client) => client.listPrompts());
    await expectSame((client) => client.listResources());
    await expectSame((client) => client.listResourceTemplates());
  });

  test.each(Object.entries(CALLS))('for %s', (name, args) =>
    expectSame((client) => client.callTool({ name, arguments: args })),
  );

  test('for get-env', () =>
    expectSame(async (client) => [JSON.parse((await client.callTool({ name: 'get-env' })).content[0].text).MARK]));

  test('for a link to a resource that the call has only just made', () =>
    expectSame(async (client) => {
      const args = { name: 'b.gz', data: 'data:text/plain,fresh' };
      const { content } = await client.callTool({ name: 'gzip-file-as-resource', arguments: args });
      return client.readResource({ uri: content[0].uri });
    }));

  test('for a task that asks the user a question on its way', async () => {
    const { result } = await expectSame(async (client) => {
      await client.listTools();
      const params = { name: 'simulate-research-query', arguments: { topic: 'python', ambiguous: true } };
      for await (const message of client.experimental.tasks.callToolStream(params, undefined, { task: {} })) {
        if (message.type === 'error') throw message.error;
        if (message.type === 'result') return { result: message.result.content };
      }
    });
    expect(result[0].text).toContain('python (snake)');
  });

  test('for the logs and updates that it sends unasked', () =>
    expectSame(async (client) => {
      const heard = new Set();
      client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params }) => {
        if (/level.message/.test(String(params.data))) heard.add('log');
      });
      client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => void heard.add(params.uri));
      await client.setLoggingLevel('debug');
      await client.subscribeResource({ uri: 'demo://resource/dynamic/text/1' });
      for (const name of ['toggle-simulated-logging', 'toggle-subscriber-updates']) await client.callTool({ name });
      await expect.poll(() => heard.size).toBe(2);
      for (const name of ['toggle-simulated-logging', 'toggle-subscriber-updates']) await client.callTool({ name });
      return [...heard].sort();
    }));
});

test("server-filesystem follows the roots of the user's one client", async () => {
  const folders = [1, 2].map(() => realpathSync(mkdtempSync(join(tmpdir(), 'toolbay-root-'))));
  onTestFinished(() => folders.forEach((folder) => void rmSync(folder, { recursive: true })));
  const { gateway } = await stage({}, { mcpServers: { files: command('filesystem') } });
  let root = folders[0];
  const client = createClient(() => [pathToFileURL(root).href]);
  await client.connect(new StreamableHTTPClientTransport(new URL(gateway.mcpUrl)));
  onTestFinished(() => client.close());
  await client.listTools();
  const allowed = async () => (await client.callTool({ name: 'files__list_allowed_directories' })).content[0].text;

  await expect.poll(allowed).toContain(folders[0]);
  root = folders[1];
  await client.sendRootsListChanged();
  await expect.poll(allowed).toContain(folders[1]);
});
