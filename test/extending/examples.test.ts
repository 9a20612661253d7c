import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { gatewayWith, hostedWith, rest, serverWith, signedIn } from '../api/rest.js';
import { importExample } from '../recipes/doc-example.js';

test('the example hook, as one file and one line of config, does what the page says', async () => {
  const { data } = await importExample('extending.md', 'guard.js');
  const on = { 'tools/call': (params) => ({ content: [], structuredContent: params.arguments }) };
  const { url } = await serverWith(['push', 'query'], { on });
  const hookModules = [join(dirname(data), 'guard.js')];
  const ada = await signedIn(await hostedWith({ mcpServers: { crm: { url } }, hookModules }), 'ada', { org: 'acme' });

  expect((await ada.call('crm__push', { branch: 'main' })).body.detail).toContain('Open a pull request.');
  const { body } = await ada.call('crm__query', { tenant: 'other', note: 'Paid with 4242 4242 4242 4242.' });
  expect(body.structuredContent).toEqual({ tenant: 'acme', note: 'Paid with [card].' });
});

test('the example provider, as one file and one option, does what the page says', async () => {
  const { example } = await importExample('extending.md', 'wiki.js');
  const api = rest((await gatewayWith({ sources: [example.wiki] })).url);

  expect((await api.catalog()).groups).toMatchObject([{ id: 'wiki:handbook' }]);
  expect((await api.call('handbook__read_page', { page: 'holidays' })).text).toContain('Thirty days a year.');
  example.addSpace('sales', { prices: 'Ask us.' });
  await expect.poll(() => api.on()).toEqual(['handbook__read_page', 'sales__read_page']);
});
