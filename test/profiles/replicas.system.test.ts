import { afterAll, expect, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { signToken } from '../../gateway/index.js';
import { bearer, builtin, EVERY_SCOPE } from '../api/rest.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { startPostgres } from '../support/postgres.js';
import { mcpClient, pinned, REVISIONS } from './stage.js';

const postgres = await startPostgres();
const options = {
  ...(await postgres.newDatabase()),
  auth: { secret: SECRET },
  tools: [builtin('one'), builtin('two')],
};
const [a, b] = await Promise.all([startGateway(options), startGateway(options)]);
afterAll(async () => {
  await Promise.all([a.close(), b.close()]);
  await postgres.close();
});

async function signIn(user: string) {
  const token = await signToken({ secret: SECRET, user, org: user, roles: ['admin'], scopes: EVERY_SCOPE });
  const on = ({ url }, profile?) => createClient({ gateway: url, token, profile });
  for (const [name, off] of Object.entries({ Один: 'two', Two: 'one' })) {
    await on(a).saveProfile(name);
    await on(b, name).setTools({ [off]: false });
  }
  return { token, on };
}

test.each(REVISIONS)('what is done to profiles on one replica holds for clients of %s on another', async (revision) => {
  const { token, on } = await signIn(revision);
  const bound = (await on(a).createToken({ profile: 'Two' })).token;
  const clients = await Promise.all([
    mcpClient(b, revision, token, 'Один'),
    mcpClient(b, revision, bound),
    mcpClient(b, revision, token),
  ]);
  const lists = () => Promise.all(clients.map(({ names }) => names()));
  expect(await lists()).toEqual([['one'], ['two'], ['one', 'two']]);

  await on(a).activateProfile('Один');
  await on(a).renameProfile('Two', 'Zwei');
  expect(await lists()).toEqual([['one'], ['two'], ['one']]);
  await on(a, 'Zwei').setTools({ two: false });
  await on(a).deleteProfile('Один');
  await expect.poll(() => clients.map(({ told }) => told())).toEqual([1, 1, 2]);
  await expect(clients[0].names()).rejects.toThrow(/There is no profile/);

  await bearer(a.url, token).send('PUT', `/api/admin/orgs/${revision}/profiles`, {
    Один: { groups: { 'builtin:other': ['two'] } },
  });
  expect(await lists()).toEqual([['two'], [], ['one', 'two']]);
});

test('a session keeps its pin on a replica that has never seen it', async () => {
  const { token } = await signIn('ada');
  const post = ({ url }, query, method, headers?) =>
    bearer(url, token).send('POST', `/mcp${query}`, { jsonrpc: '2.0', id: 1, method }, headers);
  const id = (await post(a, pinned('Two'), 'initialize')).headers.get('mcp-session-id');
  expect((await post(b, '', 'tools/list', { 'mcp-session-id': id })).body.result.tools).toMatchObject([
    { name: 'two' },
  ]);
});

test('changes to many profiles that race on both replicas all hold on both', async () => {
  const { on } = await signIn('bob');
  const names = Array.from({ length: 8 }, (_, index) => `chat-${index}`);
  await Promise.all(
    names.map(async (name, index) => {
      const [first, second] = index % 2 ? [a, b] : [b, a];
      await on(first).saveProfile(name, { from: null, activate: true });
      await on(second, name).setGroupTools('mcp:marks', { [name]: false });
      expect((await on(first, name).getChoices()).choices).toMatchObject([{ tool: name }]);
    }),
  );
  expect(await on(a).getChoices()).toEqual(await on(b).getChoices());
});
