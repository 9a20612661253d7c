import { describe, expect, test } from 'vitest';
import { CURRENT } from '../support/servers/revisions.js';
import { tool } from '../support/servers/scripted.js';
import { says } from '../support/servers/workshop-tools.js';
import { KINDS, stage } from './stage.js';
import { MANY_USERS, tokenFor } from './users.js';

const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };

/** A server that numbers its tasks from 1, as any other may, and tells whoever asks about any of them. */
function worker(name, revision) {
  const tasks = [];
  const describeTask = ({ taskId }) => ({ taskId, status: 'working', statusMessage: `${name} ${taskId}` });
  function start() {
    tasks.push(describeTask({ taskId: String(tasks.length + 1) }));
    return revision === CURRENT ? { resultType: 'task', ...tasks.at(-1) } : { task: tasks.at(-1) };
  }
  return {
    revision,
    config: { session: 'shared' },
    tools: [tool('work', { execution: { taskSupport: 'required' } })],
    on: {
      'tools/call': start,
      'tasks/get': describeTask,
      'tasks/cancel': describeTask,
      'tasks/list': () => ({ tasks }),
      'tasks/result': ({ taskId }) => says(`${name} finished ${taskId}`),
    },
  };
}

async function startTask(client, name) {
  const result = await client.call(name, {}, client.settings.revision === CURRENT ? {} : { task: {} });
  return (result.task ?? result).taskId;
}

describe.each(KINDS)('a %s task', (revision) => {
  test('is followed on the server that runs it, even when another server uses the same id', async () => {
    const { connect } = await stage({ a: worker('a', revision), b: worker('b', revision) });
    const client = await connect({ revision, capabilities });
    const ids = { a: await startTask(client, 'a__work'), b: await startTask(client, 'b__work') };
    for (const [name, taskId] of Object.entries(ids)) {
      expect(await client.result('tasks/get', { taskId })).toMatchObject({ taskId, statusMessage: `${name} 1` });
    }
  });

  test('belongs to the user who started it, on any of their clients, while its server is on', async () => {
    const { connect, servers, group } = await stage({ a: worker('a', revision) }, MANY_USERS);
    const as = async (user) => connect({ revision, capabilities, token: await tokenFor(user) });
    const taskId = await startTask(await as('ada'), 'a__work');

    const bob = await as('bob');
    for (const method of ['tasks/get', 'tasks/cancel']) {
      expect((await bob.request(method, { taskId })).error.code).toBe(-32602);
      expect(servers.a.received(method)).toEqual([]);
    }
    const ada = await as('ada');
    expect(await ada.result('tasks/get', { taskId })).toMatchObject({ taskId });
    await group('a', { enabled: false }, await tokenFor('ada'));
    expect((await ada.request('tasks/get', { taskId })).error.code).toBe(-32602);
  });
});

test("a shared server's question for a task reaches no other user who happens to be calling", async () => {
  const script = worker('a', '2025-11-25');
  const neverAnswer = () => undefined;
  const { connect, servers } = await stage(
    { a: { ...script, on: { ...script.on, 'tasks/result': neverAnswer } } },
    MANY_USERS,
  );
  const taskId = await startTask(await connect({ token: await tokenFor('ada') }), 'a__work');
  const bob = await connect({ token: await tokenFor('bob'), capabilities: { roots: {} } });
  bob.request('tasks/result', { taskId: await startTask(bob, 'a__work') }).catch(() => {});
  await expect.poll(() => servers.a.received('tasks/result')).toHaveLength(1);
  await expect.poll(servers.a.listeners).toBe(1);

  servers.a.broadcast({ method: 'notifications/tasks/status', params: { taskId, status: 'failed' } });
  servers.a.broadcast({
    id: 'q',
    method: 'roots/list',
    params: { _meta: { 'io.modelcontextprotocol/related-task': { taskId } } },
  });
  await expect.poll(() => servers.a.received(undefined)).toMatchObject([{ id: 'q', error: {} }]);
  expect(bob.heard.filter(({ method }) => !method.endsWith('list_changed'))).toEqual([]);
});

test("a list of tasks holds the user's own and no other's", async () => {
  const { connect } = await stage({ a: worker('a', '2025-11-25') }, MANY_USERS);
  const clients = [await connect({ token: await tokenFor('ada') }), await connect({ token: await tokenFor('bob') })];
  const ids = [await startTask(clients[0], 'a__work'), await startTask(clients[1], 'a__work')];
  for (const [index, client] of clients.entries()) {
    expect((await client.result('tasks/list')).tasks).toMatchObject([{ taskId: ids[index] }]);
  }
});

test.each(['2025-06-18', CURRENT])(
  'a %s client gets the result of a tool that only runs as a 2025-11-25 task',
  async (revision) => {
    const { connect, servers } = await stage({ a: worker('a', '2025-11-25') });
    expect(await (await connect({ revision })).call('a__work')).toMatchObject(says('a finished 1'));
    expect(servers.a.received('tools/call')).toMatchObject([{ params: { task: {} } }]);
  },
);
