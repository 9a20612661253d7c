import { afterAll, expect, test } from 'vitest';
import { signToken } from '../../gateway/index.js';
import { signedIn } from '../api/rest.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { startPostgres } from '../support/postgres.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { ASYNC, answer, answerNext, KINDS, officialClient, setAsk, waiting } from './stage.js';

const postgres = await startPostgres();
const bank = await startScripted({ tools: [tool('pay')] });
const options = {
  ...(await postgres.newDatabase()),
  auth: { secret: SECRET },
  mcpServers: { bank: { url: bank.url } },
  limits: { firstListWaitMs: 30_000 },
};
const gateways = await Promise.all([startGateway(options), startGateway(options)]);
afterAll(async () => {
  await Promise.all([...gateways, bank].map((each) => each.close()));
  await postgres.close();
});

/** One user on both replicas. The second has them in memory before the first is told to ask. */
async function onBoth(user) {
  const [a, b] = await Promise.all(gateways.map((gateway) => signedIn(gateway, user)));
  await b.catalog();
  await setAsk(a, { group: 'mcp:bank', ask: true });
  const runs = () => bank.received('tools/call').filter(({ params }) => params.arguments.user === user).length;
  const submit = (caller, approval?) =>
    caller.send('POST', '/api/tools/bank__pay/call', { arguments: { user }, approval }, ASYNC);
  return { a, b, runs, submit };
}

test('a page on one replica sees and answers a call on the other, whose client is then not asked', async () => {
  const { a, b, runs, submit } = await onBoth('ada');
  const page = await a.stream('/api/events?approvals=true');
  const token = await signToken({ secret: SECRET, user: 'ada', scopes: ['read', 'call'] });
  const call = await officialClient(gateways[1].mcpUrl, KINDS[1], { token, elicit: () => ({ action: 'decline' }) });
  const updates = [];
  const called = call('bank__pay', { user: 'ada' }, { onprogress: (update) => updates.push(update) });
  await expect.poll(() => updates.length > 0 && page.named('approval')).toMatchObject([{ status: 'pending' }]);
  await answerNext(a, 'always');
  expect([(await called).isError, runs()]).toEqual([undefined, 1]);
  expect((await submit(b)).status).toBe(200);
});

test('when replicas race, one answer counts and one request claims it', async () => {
  const { a, b, runs, submit } = await onBoth('bo');
  const racers = [a, b, a, b];
  for (let round = 1; round <= 3; round++) {
    await Promise.all(racers.map((caller) => submit(caller)));
    const [approval] = await waiting(b);
    const statuses = async (send) => (await Promise.all(racers.map(send))).map(({ status }) => status).sort();
    expect(await statuses((caller) => answer(caller, approval, 'once'))).toEqual([204, 404, 404, 404]);
    expect(await statuses((caller) => submit(caller, approval.id))).toEqual([200, 409, 409, 409]);
    expect(runs()).toBe(round);
  }
});
