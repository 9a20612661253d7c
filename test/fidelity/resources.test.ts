import { describe, expect, test } from 'vitest';
import { CURRENT } from '../support/servers/revisions.js';
import { tool } from '../support/servers/scripted.js';
import { fromUser } from '../support/servers/workshop-tools.js';
import { notices } from './pinned-client.js';
import { KIND_PAIRS, KINDS, stage } from './stage.js';

const SHARED = 'file:///notes.txt';
const TEMPLATE = 'db://rows/{id}';

/** A server that offers the same prompt, resource and template as every other, and signs what it gives. */
const twin = (id, revision = undefined) => ({
  revision,
  tools: [tool('link')],
  prompts: [{ name: 'plan' }],
  resources: [
    { uri: SHARED, name: id },
    { uri: `file:///only-${id}`, name: `only ${id}` },
  ],
  resourceTemplates: [{ uriTemplate: TEMPLATE, name: id }],
  on: {
    'prompts/get': () => fromUser(id),
    'resources/read': ({ uri }) => ({ contents: [{ uri, text: `${id} ${uri}` }] }),
    'completion/complete': ({ ref }) => ({ completion: { values: [`${id} ${ref.uri ?? ref.name}`] } }),
    'tools/call': ({ arguments: { uri } }) => ({ content: [{ type: 'resource_link', uri, name: id }] }),
  },
});

const read = async (client, uri) => (await client.result('resources/read', { uri })).contents;
const complete = async (client, ref) =>
  (await client.result('completion/complete', { ref, argument: { name: 'id', value: '' } })).completion.values;
const byName = (items, name) => items.find((item) => item.name === name);

/** Resolves once the gateway has confirmed it. */
async function subscribe(client, uri) {
  if (client.settings.revision !== CURRENT) {
    await client.result('resources/subscribe', { uri });
    return () => client.result('resources/unsubscribe', { uri });
  }
  const end = new AbortController();
  const confirmed = () => notices(client.heard, 'subscriptions/acknowledged').length;
  const before = confirmed();
  const notifications = { resourceSubscriptions: [uri] };
  client.request('subscriptions/listen', { notifications }, { signal: end.signal }).catch(() => {});
  await expect.poll(confirmed).toBe(before + 1);
  return () => end.abort();
}
const updated = (uri) => ({ method: 'notifications/resources/updated', params: { uri } });
const updates = (client) => notices(client.heard, 'resources/updated').map(({ uri }) => uri);

/** Repeated, because the gateway may still be opening its stream to the server. */
function updateUntilHeard(server, uri, client, knownAs = uri) {
  const update = () => {
    server.broadcast(updated(uri));
    return updates(client);
  };
  return expect.poll(update).toContain(knownAs);
}

describe.each(KIND_PAIRS)('for a $client client of two $server servers', ({ client: revision, server }) => {
  async function twins() {
    const staged = await stage({ a: twin('a', server), 'b: 2': twin('b', server) });
    return { ...staged, client: await staged.connect({ revision }) };
  }

  test('the same prompt, URI and template stay distinct, and other URIs stay as they are', async () => {
    const { client } = await twins();
    const [resources, templates] = [await client.list('resources'), await client.list('resourceTemplates')];
    const prompts = await client.names('prompts');
    for (const id of ['a', 'b']) {
      const { uri } = byName(resources, id);
      expect(URL.canParse(uri)).toBe(true);
      expect(await read(client, uri)).toEqual([{ uri, text: `${id} ${SHARED}` }]);
      expect(byName(resources, `only ${id}`).uri).toBe(`file:///only-${id}`);

      const { uriTemplate } = byName(templates, id);
      const row = uriTemplate.replace('{id}', '7');
      expect(await read(client, row)).toEqual([{ uri: row, text: `${id} db://rows/7` }]);
      expect(await complete(client, { type: 'ref/resource', uri: uriTemplate })).toEqual([`${id} ${TEMPLATE}`]);

      const name = prompts.find((name) => name.startsWith(id));
      expect(await client.result('prompts/get', { name })).toMatchObject(fromUser(id));
      expect(await complete(client, { type: 'ref/prompt', name })).toEqual([`${id} plan`]);
    }
  });

  test.each([SHARED, 'db://rows/7', 'tmp://in-no-list'])(
    'a link to %s leads to the server that gave it',
    async (uri) => {
      const { client } = await twins();
      for (const name of await client.names()) {
        const [link] = (await client.call(name, { uri })).content;
        expect(await read(client, link.uri)).toEqual([{ uri: link.uri, text: `${link.name} ${uri}` }]);
      }
    },
  );

  test('an update reaches those who subscribed to that server, under the URI that they know', async () => {
    const { client, connect, servers } = await twins();
    const other = await connect({ revision });
    const resources = await client.list('resources');
    const [ofA, ofB] = ['a', 'b'].map((id) => byName(resources, id).uri);
    await subscribe(client, ofA);
    await subscribe(other, ofB);
    await updateUntilHeard(servers.a, SHARED, client, ofA);
    await updateUntilHeard(servers['b: 2'], SHARED, other, ofB);
    expect(new Set(updates(client))).toEqual(new Set([ofA]));
    const _meta = revision === CURRENT ? { 'io.modelcontextprotocol/subscriptionId': 2 } : undefined;
    expect(notices(client.heard, 'resources/updated')[0]).toEqual({ uri: ofA, _meta });
    expect(new Set(updates(other))).toEqual(new Set([ofB]));
  });
});

test("one client's unsubscribing leaves another's subscription, and the last one tells the server", async () => {
  const { connect, servers } = await stage({ a: twin('a') });
  const [first, second] = [await connect(), await connect()];
  const [endFirst, endSecond] = [await subscribe(first, SHARED), await subscribe(second, SHARED)];
  await endFirst();
  await updateUntilHeard(servers.a, SHARED, second);
  expect(updates(first)).toEqual([]);
  expect(servers.a.received('resources/unsubscribe')).toEqual([]);
  await endSecond();
  await expect.poll(() => servers.a.received('resources/unsubscribe')).toHaveLength(1);
});

describe.each(KINDS)('for a %s client', (revision) => {
  test('a ui:// resource that only a tool names is read from that tool’s server', async () => {
    const app = (id, resourceUri) => ({
      tools: [tool('show', { _meta: { ui: { resourceUri, visibility: ['model', 'app'] } } })],
      on: {
        'resources/read': ({ uri }) => ({ contents: [{ uri, text: `${id} ${uri}`, _meta: { ui: { csp: {} } } }] }),
      },
    });
    const named = { a: 'ui://view/main.html', b: 'ui://view/main.html', c: 'ui://c/main.html' };
    const { connect } = await stage({ a: app('a', named.a), b: app('b', named.b), c: app('c', named.c) });
    const client = await connect({ revision });
    const tools = await client.list('tools');
    expect(byName(tools, 'c__show')._meta.ui).toEqual({ resourceUri: named.c, visibility: ['model', 'app'] });
    for (const [id, original] of Object.entries(named)) {
      const uri = byName(tools, `${id}__show`)._meta.ui.resourceUri;
      // A host refuses a view under any other scheme.
      expect(uri).toMatch(/^ui:\/\//);
      expect(await read(client, uri)).toEqual([{ uri, text: `${id} ${original}`, _meta: { ui: { csp: {} } } }]);
    }
  });

  test('a resource that no server has is an error with the code of its revision', async () => {
    const missing = () => Promise.reject({ error: { code: -32002, message: 'Resource not found' } });
    const { connect } = await stage({
      a: { on: { 'resources/read': missing } },
      b: { on: { 'resources/read': missing } },
    });
    const { error } = await (await connect({ revision })).request('resources/read', { uri: 'file:///gone' });
    expect(error.code).toBe(revision === CURRENT ? -32602 : -32002);
  });

  test('a server that is switched off whole offers nothing, and everything once it is on again', async () => {
    const { connect, group, servers } = await stage({ a: twin('a'), b: { tools: [tool('stays')] } });
    const client = await connect({ revision });
    const offered = () =>
      Promise.all(['tools', 'prompts', 'resources', 'resourceTemplates'].map((kind) => client.list(kind)));
    const before = await offered();

    await group('a', { enabled: false });
    expect(await offered()).toEqual([[tool('b__stays')], [], [], []]);
    const argument = { name: 'id', value: '' };
    for (const [method, params] of [
      ['prompts/get', { name: 'a__plan' }],
      ['completion/complete', { ref: { type: 'ref/prompt', name: 'a__plan' }, argument }],
      ['completion/complete', { ref: { type: 'ref/resource', uri: TEMPLATE }, argument }],
      ...[SHARED, 'db://rows/7', `toolbay:a/${SHARED}`].flatMap((uri) => [
        ['resources/read', { uri }],
        ['resources/subscribe', { uri }],
      ]),
    ]) {
      await client.request(method, params);
      expect(servers.a.received(method)).toEqual([]);
    }
    expect(await client.call('a__link')).toMatchObject({ isError: true });
    expect(servers.a.received('tools/call')).toEqual([]);

    await group('a', { enabled: true });
    expect(await offered()).toEqual(before);
  });
});

test('switching a server off tells clients of all three lists, and ends its updates', async () => {
  const { connect, group, servers } = await stage({ a: twin('a'), b: twin('b') });
  const client = await connect();
  for (const id of ['a', 'b']) {
    await subscribe(client, `file:///only-${id}`);
    await updateUntilHeard(servers[id], `file:///only-${id}`, client);
  }
  client.heard.length = 0;
  await group('a', { enabled: false });
  for (const kind of ['tools', 'prompts', 'resources']) {
    await expect.poll(() => notices(client.heard, `${kind}/list_changed`)).not.toEqual([]);
  }
  client.heard.length = 0;
  servers.a.broadcast(updated('file:///only-a'));
  servers.b.broadcast(updated('file:///only-b'));
  await expect.poll(() => updates(client)).toContain('file:///only-b');
  expect(updates(client)).not.toContain('file:///only-a');
});

test('the same skill on two servers stays distinct, with its files and folders', async () => {
  const manifest = 'skill://tea/SKILL.md';
  const skill = (id) => ({
    uri: manifest,
    frontmatter: { name: 'tea', description: id },
    resources: [manifest, `skill://tea/${id}.md`].map((uri) => ({ uri, digest: `sha256:${'0'.repeat(64)}`, size: 1 })),
  });
  const teacher = (id) => ({
    capabilities: { extensions: { 'io.modelcontextprotocol/skills': { directoryRead: true } } },
    on: {
      ...twin(id).on,
      'skills/list': () => ({ skills: [skill(id), { uri: 'skill://invalid/SKILL.md' }] }),
      'skills/get': () => ({ skill: skill(id) }),
      'resources/directory/read': ({ uri }) => ({ resources: [{ uri: `${uri}/${id}.md`, name: id }] }),
    },
  });
  const { connect, group } = await stage({ a: teacher('a'), b: teacher('b'), plain: twin('plain') });
  const client = await connect({ revision: CURRENT });
  const { skills } = await client.result('skills/list');
  expect(skills.map(({ frontmatter }) => frontmatter.description)).toEqual(['a', 'b']);
  for (const listed of skills) {
    const id = listed.frontmatter.description;
    const folder = listed.uri.replace('/SKILL.md', '');
    const file = `${folder}/${id}.md`;
    expect(listed.resources.map(({ uri }) => uri)).toEqual([listed.uri, file]);
    expect((await client.result('skills/get', { uri: listed.uri })).skill).toEqual(listed);
    expect((await client.result('resources/directory/read', { uri: folder })).resources).toEqual([
      { uri: file, name: id },
    ]);
    expect(await read(client, file)).toEqual([{ uri: file, text: `${id} skill://tea/${id}.md` }]);
  }
  await group('a', { enabled: false });
  expect((await client.result('skills/list')).skills).toEqual([skills[1]]);
});

describe.each(KIND_PAIRS.filter(({ client, server }) => client !== server))(
  '$client client, $server server',
  (pair) => {
    test.each([
      ['prompts/get', { name: 'a__plan' }],
      ['resources/read', { uri: SHARED }],
    ])('%s is refused when its server is switched off while a question is open', async (method, params) => {
      const handler = async ({ inputResponses }, { ask }) => {
        if (pair.server !== CURRENT) await ask('roots/list');
        else if (!inputResponses)
          return { resultType: 'input_required', inputRequests: { q: { method: 'roots/list' } } };
        return { messages: [], contents: [] };
      };
      const { connect, group } = await stage({ a: { ...twin('a'), revision: pair.server, on: { [method]: handler } } });
      let enabled = true;
      const answer = async () => (await group('a', { enabled })) && { result: { roots: [] } };
      const client = await connect({ revision: pair.client, capabilities: { roots: {} }, answer });
      const request = async () => {
        const first = await client.request(method, params);
        const { requestState, inputRequests } = first.result ?? {};
        if (!requestState) return first;
        const inputResponses = { [Object.keys(inputRequests)[0]]: (await answer()).result };
        return client.request(method, { ...params, requestState, inputResponses });
      };
      expect(await request()).toMatchObject({ result: { messages: [] } });
      enabled = false;
      expect((await request()).error.message).toMatch(/no prompt|not found/);
    });
  },
);
