import { afterAll, expect, test } from 'vitest';
import { hostedWith, signedIn } from '../api/rest.js';
import { startPostgres } from '../support/postgres.js';
import { beginSignIn, groupOf, startOAuthServer, whoIs } from './upstreams.js';

const postgres = await startPostgres();
afterAll(() => postgres.close());

test('a sign-in spans replicas, they share one refresh, and a sign-out reaches them all', async () => {
  const server = await startOAuthServer();
  const publicUrl = 'https://gateway.example';
  const options = { ...(await postgres.newDatabase()), publicUrl, mcpServers: { mail: { url: server.url } } };
  const replicas = [await hostedWith(options), await hostedWith(options), await hostedWith(options)];
  const ada = await Promise.all(replicas.map((replica) => signedIn(replica, 'ada')));
  const at = (index) => (url) => String(url).replace(publicUrl, replicas[index].url);
  const everywhere = () => Promise.all([...ada, ...ada].map((user) => whoIs(user, 'mail')));
  for (const user of ada) expect(await groupOf(user, 'mail')).toMatchObject({ status: 'unauthorized' });

  const { next, comeBack } = await beginSignIn(ada[0], 'mail', at(1));
  expect((await comeBack(at(2)(await server.provider.signIn(next, 'ann')))).status).toBe(200);
  expect(await everywhere()).toEqual(Array(6).fill('ann'));

  for (const round of [1, 2, 3]) {
    server.expireTokens();
    expect(await everywhere()).toEqual(Array(6).fill('ann'));
    expect(server.tokenRequests()).toBe(1 + round);
  }

  await ada[1].send('DELETE', '/api/servers/mail/credential');
  expect(await everywhere()).toEqual(Array(6).fill('sign_in_needed'));
});
