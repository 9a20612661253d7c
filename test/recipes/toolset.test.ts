import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { createGateway, createTool } from '../../gateway/index.js';

const text = { type: 'string' };
const png = { type: 'image', mimeType: 'image/png', data: 'AAAA' };
const either = {
  anyOf: [
    { properties: { id: text }, required: ['id'] },
    { properties: { url: text }, required: ['url'] },
  ],
};
const tools = [
  createTool({
    name: 'reflect',
    description: 'Returns its argument.',
    inputSchema: { type: 'object' },
    handler: ({ result }) => result,
  }),
  createTool({
    name: 'find',
    description: 'By id or URL.',
    inputSchema: { type: 'object', ...either },
    handler: () => 'Found.',
  }),
  createTool({ name: 'unchosen', description: 'Starts off.', modes: [], handler: () => 'Ran.' }),
];

async function connect(scopes = ['read', 'switch', 'call']) {
  const data = await mkdtemp(join(tmpdir(), 'toolbay-toolset-'));
  const { app, close } = await createGateway({ data, tools, authenticate: () => ({ user: 'ada', scopes }) });
  onTestFinished(async () => {
    await close();
    await rm(data, { recursive: true });
  });
  return createClient({ gateway: 'http://localhost', fetch: app.request });
}

const openAiCall = (name, args) => ({ id: 'c1', type: 'function', function: { name, arguments: args } });

test('each API is offered the enabled tools in its own shape, with schemas that it accepts', async () => {
  const client = await connect();
  const offered = [
    { name: 'find', description: 'By id or URL.', schema: { type: 'object', properties: { id: text, url: text } } },
    { name: 'reflect', description: 'Returns its argument.', schema: { type: 'object', properties: {} } },
  ];
  expect(new Set((await client.toolset('openai')).tools)).toEqual(
    new Set(offered.map(({ schema, ...tool }) => ({ type: 'function', function: { ...tool, parameters: schema } }))),
  );
  expect(new Set((await client.toolset('anthropic')).tools)).toEqual(
    new Set(offered.map(({ schema, ...tool }) => ({ ...tool, input_schema: schema }))),
  );
  await expect(client.toolset('gemini')).rejects.toThrow('"openai" or "anthropic"');
});

test('a result goes back in each API’s shape, with an image where the API takes one', async () => {
  const client = await connect();
  const resource = { type: 'resource', resource: { uri: 'file:///a', text: 'A file.' } };
  const input = { result: { content: [resource, { type: 'text', text: ' ' }, png] } };
  expect(await (await client.toolset('openai')).run(openAiCall('reflect', JSON.stringify(input)))).toEqual({
    role: 'tool',
    tool_call_id: 'c1',
    content: 'A file.\n[image image/png]',
  });
  expect(await (await client.toolset('anthropic')).run({ id: 'c1', name: 'reflect', input })).toEqual({
    type: 'tool_result',
    tool_use_id: 'c1',
    is_error: false,
    content: [
      { type: 'text', text: 'A file.' },
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
    ],
  });
});

test.each([
  ['reflect', '', /^\(no output\)$/],
  ['reflect', '{"result":{"content":[],"structuredContent":{"a":1}}}', /^{"a":1}$/],
  ['reflect', '{"result":', /^Error: .*valid JSON object/],
  ['reflect', '[]', /^Error: .*valid JSON object/],
  ['find', '{}', /^Error: Invalid arguments/],
  ['unchosen', '{}', /^Error: .*switched off/],
  ['invented', '{}', /^Error: .*invented/],
  ['..', '{}', /^Error: There is no such tool/],
])('the model gets an answer that it can read: %s(%s)', async (name, args, answer) => {
  const { run } = await (await connect()).toolset('openai');
  expect((await run(openAiCall(name, args))).content).toMatch(answer);
});

test('a toolset cannot run a tool that was switched off after it was made', async () => {
  const client = await connect();
  const { run } = await client.toolset('anthropic');
  await client.setTools({ find: false });
  expect(await run({ id: 'c1', name: 'find', input: { id: 'a' } })).toMatchObject({ is_error: true });
});

test('a missing scope and an abort are the app’s to handle, not the model’s', async () => {
  const { run } = await (await connect(['read'])).toolset('openai');
  await expect(run(openAiCall('reflect', '{}'))).rejects.toMatchObject({ code: 'missing_scope' });
  const allowed = await (await connect()).toolset('openai');
  await expect(allowed.run(openAiCall('reflect', '{}'), { signal: AbortSignal.abort() })).rejects.toMatchObject({
    name: 'AbortError',
  });
});
