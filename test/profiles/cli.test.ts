import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { signToken } from '../../gateway/index.js';
import { bearer, builtin, hostedWith } from '../api/rest.js';
import { PROGRAM, sandbox } from '../cli/sandbox.js';
import { SECRET } from '../support/gateway.js';

test('the command line binds a token to a profile, and offers one over stdio', async () => {
  const box = sandbox();
  const sharedProfiles = { 'Nur zwei': { groups: { 'builtin:other': ['two'] } } };
  const { url } = await hostedWith({ data: box.data, sharedProfiles, tools: [builtin('one'), builtin('two')] });
  const TOOLBAY_TOKEN = await signToken({ secret: SECRET, user: 'ada', scopes: ['call'] });
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  const args = [PROGRAM, 'stdio', '--url', url, '--profile', 'Nur zwei'];
  const [created] = await Promise.all([
    box.run(['token', 'create', '--data', box.data, '--user', 'ada', '--profile', 'Nur zwei']),
    client.connect(new StdioClientTransport({ command: process.execPath, args, env: { ...box.env, TOOLBAY_TOKEN } })),
  ]);
  expect((await client.listTools()).tools).toMatchObject([{ name: 'two' }]);
  expect(await bearer(url, created.stdout.trim()).on()).toEqual(['two']);
  // This command was not given the config that has it.
  expect(created.stderr).toContain('ada has no profile "Nur zwei" yet');
});
