import { afterAll, expect, test } from 'vitest';
import { hostedWith, signedIn } from '../api/rest.js';
import { startModel } from '../support/model/scripted-model.js';
import { startPostgres } from '../support/postgres.js';
import { gate } from './stage.js';

const [postgres, model] = await Promise.all([startPostgres(), startModel()]);
afterAll(() => Promise.all([postgres.close(), model.close()]));

test('replicas share one budget, and one that shuts down mid-answer charges only for what was written', async () => {
  const options = {
    ...(await postgres.newDatabase()),
    llm: { ...model.config, budget: { tokens: 3500, per: 'month' } },
  };
  const replicas = [await hostedWith(options), await hostedWith(options)];
  const ada = await Promise.all(replicas.map((replica) => signedIn(replica, 'ada')));
  const body = { messages: [{ role: 'user', content: 'Hello?' }] };
  const used = async () => (await ada[0].get('/api/llm')).body.budget.used;
  const { opened, open } = gate();
  model.script = () => ({ text: 'Hello.', until: opened });
  const statuses = [];
  const asking = Array.from({ length: 10 }, async (_, at) =>
    statuses.push((await ada[at % 2].send('POST', '/api/llm', body)).status),
  );
  await expect.poll(() => statuses.length + model.open).toBe(10);
  open();
  await Promise.all(asking);
  expect(statuses).toEqual([...Array(7).fill(429), 200, 200, 200]);
  expect(await used()).toBe(360);

  model.script = () => ({ text: 'Hello.', until: new Promise(() => {}) });
  await ada[1].stream('/api/llm', { method: 'POST', body: JSON.stringify({ ...body, stream: true }) });
  expect(await used()).toBeGreaterThan(1360);
  await replicas[1].close();
  expect(await used()).toSatisfy((tokens) => tokens > 360 && tokens < 400);
});
