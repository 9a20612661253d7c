import { afterAll, expect, onTestFinished, test } from 'vitest';
import { signedIn } from '../api/rest.js';
import { startProxy } from '../replicas/proxy.js';
import { SECRET } from '../support/gateway.js';
import { startPostgres } from '../support/postgres.js';
import { startStage } from './stage.js';

const postgres = await startPostgres();
const options = { ...(await postgres.newDatabase()), auth: { secret: SECRET }, limits: { callsPerSecond: 100_000 } };
const [a, b] = await Promise.all([startStage(options), startStage(options)]);
afterAll(async () => {
  await Promise.all([a.close(), b.close()]);
  await postgres.close();
});

const NOTE = `ui.view("Note", '<input ui-value="text"><button ui-action="ui.emit([[sent]], text)">')
  note = ui.app("/", ui.presenter("Note"):new{ text = "first" })`;

test('first calls that race on two replicas share one session', async () => {
  const agents = await Promise.all([a, b, a, b].map((stage) => stage.agent('ada')));
  const counts = await Promise.all(agents.map(({ run }) => run('count = (count or 0) + 1; return count')));
  expect(counts.sort()).toEqual([1, 2, 3, 4]);
  for (const { call, fail } of agents.slice(0, 2)) {
    expect((await call('ui_status')).sessions).toBe(1);
    expect(await fail('error("oops")')).toBe('code:1: oops');
  }
});

test('a page and a waiting call on one replica reach the session on another, with values of any size', async () => {
  const [owner, other] = await Promise.all([a.agent('bob'), b.agent('bob')]);
  await owner.run(NOTE);
  const user = await signedIn(b, 'bob');
  const page = await user.stream('/api/ui/events');
  await expect.poll(() => page.named('snapshot')).toHaveLength(1);
  const [{ life, apps }] = page.named('snapshot');
  const [{ variable }] = apps;

  const waiting = other.run('ui.wait(50, "sent")');
  const value = 'long '.repeat(10_000);
  const inputs = [
    { variable, slot: 0, value },
    { variable, slot: 1, event: 'click' },
  ];
  await user.send('POST', '/api/ui/inputs', { life, inputs });
  expect(await waiting).toEqual({ name: 'sent', data: value });
  await owner.run('note.text = "last"');
  await expect.poll(() => page.named('patch').map(({ values }) => values[0][2])).toEqual([value, 'last']);
});

test('when the owner stops, the page is told, and the next call starts a session elsewhere', async () => {
  const leaving = await startStage(options);
  onTestFinished(leaving.close);
  await (await leaving.agent('cy')).run(NOTE);
  const page = await (await signedIn(b, 'cy')).stream('/api/ui/events');
  const shown = () => page.named('snapshot').at(-1)?.life;
  await expect.poll(shown).toMatch(/./);
  await leaving.close();
  await expect.poll(shown).toBe('');
  expect(await (await a.agent('cy')).run('note')).toBe(null);
  await expect.poll(shown).toMatch(/./);
});

test('an owner that is cut off fails the calls that wait for it, and does not come back as a second owner', async () => {
  const proxy = await startProxy(options.database);
  const cutOff = await startStage({ ...options, database: proxy.url });
  onTestFinished(cutOff.close);
  const [owner, other] = await Promise.all([cutOff.agent('di'), b.agent('di')]);
  await owner.run('place = "old"');
  const waiting = other.fail('is_waiting = true; ui.wait(50)');
  await expect.poll(() => owner.run('is_waiting')).toBe(true);
  proxy.silenceListeners();
  expect(await waiting).toContain('The replica that held the session is gone');
  await other.run('place = "new"');
  proxy.heal();
  const agree = async () => (await owner.run('place').catch(() => 'behind')) === (await other.run('place'));
  await expect.poll(agree, { timeout: 40_000 }).toBe(true);
});
