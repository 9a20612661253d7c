import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { createGateway } from '../../gateway/index.js';
import { importExample } from './doc-example.js';

test('the example tools follow their modes, gate and context as the page says', async () => {
  const { example, data } = await importExample('reference/builtin-tools.md', 'tools.js');
  const { app, close } = await createGateway({
    data,
    tools: Object.values(example),
    authenticate: ({ headers }) => ({ user: 'ada', roles: [headers.get('role')], scopes: ['read', 'switch', 'call'] }),
  });
  onTestFinished(close);
  const as = (role, context?) =>
    createClient({ gateway: 'http://localhost', fetch: app.request, headers: { role }, context });
  const enabled = async (client) => (await client.listTools({ enabled: true })).tools.map(({ name }) => name).sort();

  expect((await as('guest').callTool('convertLength', { inches: 2 })).structuredContent).toEqual({ centimetres: 5.08 });
  expect(await enabled(as('support'))).toEqual(['convertLength']);
  await as('support').setMode('agent');
  expect(await enabled(as('support'))).toEqual(['approveRefund', 'convertLength']);
  expect(await as('guest').getTool('approveRefund')).toMatchObject({
    enabled: false,
    locked: 'Needs the support role.',
  });
  expect(await enabled(as('guest', 'workflow'))).toEqual(['convertLength', 'getOutline']);
});
