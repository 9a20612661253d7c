import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../gateway/cli/commands.js';
import { describeConfigKeys, listConfigKeys, listFlags } from './surface.js';

const DOCS = new URL('../../docs/', import.meta.url);
const read = (page: string) => readFileSync(new URL(page, DOCS), 'utf8');

test("every flag is in its command's help and in the docs", async () => {
  const flags = await listFlags();
  expect(flags).toEqual(expect.arrayContaining(['check', 'serve --port', 'token create --user']));
  for (const words of flags.map((flag) => flag.split(' '))) {
    expect((await COMMANDS[words[0]].load()).usage).toContain(words.at(-1));
    expect(read('reference/commands.md')).toContain(words.at(-1));
  }
});

test('every config key is in the docs', () => {
  const keys = listConfigKeys();
  expect(keys).toEqual(
    expect.arrayContaining([
      'llm.budget.per',
      'mcpServers.*.oauth.clientId',
      'policy.tools[].group',
      'sharedProfiles.*.mode',
    ]),
  );
  const pages = readdirSync(DOCS, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
  const manual = pages.map(read).join();
  expect(keys.filter((key) => !new RegExp(`[\`".]${key.split('.').at(-1)}[\`".]`).test(manual))).toEqual([]);
});

test('every config key has a description', () => {
  expect(describeConfigKeys().filter(({ schema }) => !schema.description?.endsWith('.'))).toEqual([]);
});
