import { describe, expect, test } from 'vitest';
import { tool } from '../support/servers/scripted.js';
import { builtin, gatewayWith, rest, serverWith } from './rest.js';

async function withDocs(options = {}, settings = {}) {
  const docs = await serverWith(['search', 'fetch', 'delete']);
  const gateway = await gatewayWith({ mcpServers: { docs: { url: docs.url, ...settings } }, ...options });
  return { docs, gateway, api: rest(gateway.url) };
}

describe('a switch', () => {
  test('that is off hides the tool and refuses it on /mcp and REST, without touching its server', async () => {
    const { docs, api } = await withDocs();
    const client = await api.mcp();
    const changed = await api.set({ docs__delete: false });
    expect(changed.body).toMatchObject({ revision: 1, enabled: 2, total: 3, tools: { docs__delete: false } });

    await expect.poll(() => client.heard.map(({ method }) => method)).toContain('notifications/tools/list_changed');
    expect(await client.names()).toEqual(['docs__search', 'docs__fetch']);
    expect(await client.call('docs__delete')).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/switched off/) }],
    });
    expect(await api.call('docs__delete')).toMatchObject({ status: 403, body: { code: 'tool_disabled' } });
    expect(docs.received('tools/call')).toEqual([]);
    expect((await api.call('docs__search')).body).toEqual({ content: [{ type: 'text', text: 'search' }] });
  });

  test('cannot be got around by naming the tool twice in one request', async () => {
    const { docs, api } = await withDocs();
    await api.set({ docs__delete: false });
    const twice =
      '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"docs__delete","name":"docs__fetch"}}';
    await api.send('POST', '/mcp', twice);
    expect(docs.received('tools/call').map(({ params }) => params.name)).toEqual(['fetch']);
  });

  test('changes with all the others of its request, or not at all', async () => {
    const { api } = await withDocs();
    expect(await api.set({ docs__search: false, nothing: false })).toMatchObject({
      status: 404,
      body: { code: 'not_found' },
    });
    expect(await api.catalog()).toMatchObject({ revision: 0, enabled: 3 });
  });

  test('moved in many tabs at once is kept for each of them', async () => {
    const names = Array.from({ length: 30 }, (_, index) => `tool${index}`);
    const api = rest((await gatewayWith({ tools: names.map((name) => builtin(name)) })).url);
    const events = await api.stream();
    const answers = await Promise.all(names.map((name) => api.set({ [name]: false })));
    expect(new Set(answers.map(({ body }) => body.revision)).size).toBe(30);
    expect(await api.catalog()).toMatchObject({ revision: 30, enabled: 0 });
    await expect
      .poll(() => events.named('choices').map(({ revision }) => revision))
      .toEqual(names.map((_, at) => at + 1));
  });

  test('works on a tool called __proto__', async () => {
    const odd = await serverWith(['__proto__', 'constructor']);
    const api = rest((await gatewayWith({ mcpServers: { odd: { url: odd.url, prefix: false } } })).url);
    await api.catalog();
    await api.send('PATCH', '/api/groups/mcp:odd', '{"tools":{"__proto__":false}}');
    expect(await api.on()).toEqual(['constructor']);
  });
});

describe('a group switch', () => {
  test("replaces its tools' own choices, and holds for tools that come later", async () => {
    const tools = [tool('search')];
    const docs = await serverWith([], { tools });
    const api = rest((await gatewayWith({ mcpServers: { docs: { url: docs.url } } })).url);
    await api.set({ docs__search: true });
    await api.setGroup('mcp:docs', { enabled: false });
    expect((await api.get('/api/groups/mcp%3Adocs')).body.choices).toEqual([
      { group: 'mcp:docs', tool: '*', enabled: false },
    ]);

    const events = await api.stream();
    tools.push(tool('later'));
    await expect.poll(docs.listeners).toBe(1);
    docs.broadcast({ method: 'notifications/tools/list_changed' });
    await expect.poll(() => events.named('catalog')).toHaveLength(1);
    expect(await api.catalog()).toMatchObject({ total: 2, enabled: 0 });
  });

  test("stores a site's choices although the gateway has not seen its tools", async () => {
    const api = rest((await gatewayWith()).url);
    const group = 'webmcp:https://shop.example:8443';
    expect((await api.setGroup(group, { tools: { 'add to cart': false } })).status).toBe(200);
    const expected = { id: group, source: 'webmcp', choices: [{ group, tool: 'add to cart', enabled: false }] };
    expect((await api.get(`/api/groups/${encodeURIComponent(group)}`)).body).toMatchObject(expected);
    // As a proxy that decodes paths passes it on.
    expect((await api.get('/api/groups/webmcp:https:/shop.example:8443')).body).toMatchObject(expected);
  });

  test('of a group that does not exist is a 404', async () => {
    const api = rest((await gatewayWith()).url);
    expect((await api.setGroup('mcp:typo', { enabled: false })).status).toBe(404);
    expect((await api.setGroup('docs', { tools: { search: false } })).status).toBe(404);
  });
});

test.each([
  ['off', []],
  [
    ['se*', 'fetch'],
    ['docs__search', 'docs__fetch'],
  ],
])("a server's default of %j is where switches start", async (start, expected) => {
  const { api } = await withDocs({}, { default: start });
  expect(await api.on()).toEqual(expected);
  await api.set({ docs__delete: true });
  expect(await api.on()).toEqual([...expected, 'docs__delete']);
});

test('included and excluded tools decide which exist', async () => {
  const { api } = await withDocs({}, { includeTools: ['*e*'], excludeTools: ['del*'] });
  expect((await api.catalog()).total).toBe(2);
  expect((await api.call('docs__delete')).status).toBe(404);
});

describe('a gate', () => {
  test('locks a tool with its reason, through switches, group switches and modes, until it opens', async () => {
    let reason = 'Needs a key.';
    const api = rest((await gatewayWith({ tools: [builtin('free'), builtin('gated', { gate: () => reason })] })).url);
    expect((await api.catalog()).tools[1]).toMatchObject({ enabled: false, locked: 'Needs a key.' });
    expect(await api.set({ gated: true })).toMatchObject({
      status: 409,
      body: { code: 'locked', detail: expect.stringMatching(/Needs a key/) },
    });
    expect((await api.setGroup('builtin:other', { tools: { gated: true } })).status).toBe(409);
    await api.setGroup('builtin:other', { enabled: true });
    expect(await api.catalog()).toMatchObject({ enabled: 1, mode: 'chat' });
    expect((await api.call('gated')).status).toBe(403);
    reason = undefined;
    expect((await api.call('gated')).status).toBe(200);
  });

  test.each([[() => Promise.resolve()], [() => JSON.parse('{')], [() => false]])(
    'that is faulty stays shut',
    async (gate) => {
      const gateway = await gatewayWith({ tools: [builtin('gated', { gate })] });
      expect((await rest(gateway.url).call('gated')).status).toBe(403);
      expect(gateway.logs).toContainEqual(expect.objectContaining({ level: 'error', tool: 'gated' }));
    },
  );
});

test("a context's tools are on exactly for callers who ask for it", async () => {
  const tools = [builtin('plain'), builtin('report', { context: 'workflow', category: 'Reports' })];
  const api = rest((await gatewayWith({ tools })).url);
  expect(await api.catalog()).toMatchObject({ total: 1, groups: [{ id: 'builtin:other' }] });
  expect(await api.on('?context=workflow')).toEqual(['plain', 'report']);
  expect((await api.call('report')).status).toBe(403);
  expect((await api.call('report', {}, '?context=other&context=workflow')).status).toBe(200);
  expect((await api.set({ report: true })).status).toBe(409);
  expect(await (await api.mcp()).names()).toEqual(['plain']);
  expect(await (await api.mcp('?context=workflow')).names()).toEqual(['plain', 'report']);
});

test('a mode sets the built-ins and leaves servers alone', async () => {
  const { api } = await withDocs({ builtins: ['reminders'], tools: [builtin('both')] });
  expect(await api.catalog()).toMatchObject({ mode: 'chat', enabled: 4 });
  await api.set({ docs__delete: false });
  expect((await api.set({ both: false })).body.mode).toBe('custom');
  expect((await api.send('PUT', '/api/mode', { mode: 'agent' })).body).toMatchObject({
    mode: 'agent',
    tools: { both: true },
  });
  expect(await api.on()).toEqual([
    'createReminder',
    'listReminders',
    'cancelReminder',
    'both',
    'docs__search',
    'docs__fetch',
  ]);
  expect((await api.setGroup('builtin:reminders', { enabled: false })).body).toMatchObject({
    mode: 'chat',
    chosenMode: 'agent',
  });
});

test('too many tools is a warning, not a cap', async () => {
  const api = rest((await gatewayWith({ tools: Array.from({ length: 41 }, (_, at) => builtin(`t${at}`)) })).url);
  const catalog = await api.catalog();
  expect(catalog).toMatchObject({ enabled: 41, tooMany: true });
  expect(catalog.tokens).toBe(catalog.tools.reduce((sum, { tokens }) => sum + tokens, 0));
  expect(await (await api.mcp()).names()).toHaveLength(41);
  expect((await api.set({ t0: false })).body).toMatchObject({ enabled: 40, tooMany: false });
});

describe('the catalog', () => {
  test('has schemas only when asked, filters by state, and answers 304 until something changes', async () => {
    const { api } = await withDocs();
    const first = await api.get('/api/tools');
    expect(first.body.tools[0]).toEqual({
      name: 'docs__search',
      originalName: 'search',
      source: 'mcp',
      group: 'mcp:docs',
      description: '',
      enabled: true,
      tokens: expect.any(Number),
    });
    expect((await api.catalog('?include=schema')).tools[0].inputSchema).toEqual({ type: 'object' });
    expect((await api.get('/api/tools/docs__search')).body.inputSchema).toEqual({ type: 'object' });

    const unchanged = { 'if-none-match': first.headers.get('etag') };
    expect((await api.get('/api/tools', unchanged)).status).toBe(304);
    await api.set({ docs__search: false });
    expect((await api.get('/api/tools', unchanged)).status).toBe(200);
    expect(await api.catalog('?enabled=false')).toMatchObject({ total: 3, tools: [{ name: 'docs__search' }] });
  });

  test('tells a reconnecting event stream to reload, and a new one nothing', async () => {
    const api = rest((await gatewayWith({ tools: [builtin('one')] })).url);
    const [fresh, back] = [await api.stream(), await api.stream('/api/events', { headers: { 'last-event-id': '0' } })];
    await api.set({ one: false });
    await expect.poll(() => back.events.map(({ event }) => event)).toEqual(['catalog', 'choices']);
    await expect.poll(() => fresh.events.map(({ event }) => event)).toEqual(['choices']);
  });
});

describe('all choices', () => {
  test('can be read and put back, guarded by If-Match', async () => {
    const { api } = await withDocs();
    await api.set({ docs__search: false });
    const saved = await api.get('/api/choices');
    await api.setGroup('mcp:docs', { enabled: false });

    const stale = await api.send('PUT', '/api/choices', saved.body, { 'if-match': saved.headers.get('etag') });
    expect(stale).toMatchObject({ status: 412, body: { code: 'precondition_failed' } });
    expect(await api.on()).toEqual([]);
    expect((await api.send('PUT', '/api/choices', saved.body, { 'if-match': '"2"' })).status).toBe(200);
    expect(await api.on()).toEqual(['docs__fetch', 'docs__delete']);
  });

  test('stop at their limit, and the change that passes it is not applied in part', async () => {
    const api = rest((await gatewayWith({ limits: { choicesPerUser: 2 } })).url);
    expect((await api.setGroup('mcp:x', { tools: { a: true, b: true } })).status).toBe(200);
    expect((await api.setGroup('mcp:x', { tools: { a: false, c: true } })).body.code).toBe('limit_reached');
    expect((await api.get('/api/choices')).body).toMatchObject({
      revision: 1,
      choices: [{ enabled: true }, { enabled: true }],
    });
  });
});

test.each([
  ['PATCH', '/api/tools', '{"enabled":', 400, /not valid JSON/],
  ['PATCH', '/api/tools', undefined, 400, /The body/],
  ['PATCH', '/api/tools', { enabled: { one: 'no' } }, 400, /enabled\.one.*boolean/],
  ['PATCH', '/api/tools', { enabled: { one: false }, extra: 1 }, 400, /"extra"/],
  ['PATCH', '/api/tools', `{"enabled":{"one":false},"x":${'['.repeat(1001)}${']'.repeat(1001)}}`, 400, /nested/],
  ['PATCH', '/api/tools', { enabled: { one: false, ['x'.repeat(5000)]: true } }, 413, /limits\.requestBytes/],
  ['PATCH', '/api/groups/builtin:other', {}, 400, /either/],
  ['PATCH', '/api/groups/builtin:other', { tools: { '*': false } }, 400, /whole group/],
  ['PUT', '/api/mode', { mode: 'custom' }, 400, /mode/],
  ['PUT', '/api/choices', { choices: [{ group: 'other', tool: 'one', enabled: false }] }, 400, /choices\.0\.group/],
  ['GET', '/api/tools?enabled=yes', undefined, 400, /enabled/],
  ['GET', '/api/tools/%E0%A4%A', undefined, 404, /no tool/],
  ['DELETE', '/api/tools', undefined, 405, /GET, PATCH/],
  ['GET', '/api/nothing', undefined, 404, /no such route/],
  ['POST', '/mcp', '{', 400, /not valid JSON/],
  ['POST', '/mcp', { method: 'tools/list' }, 400, /JSON-RPC/],
])('bad request %#, %s %s, gets a problem document and changes nothing', async (method, path, body, status, detail) => {
  const api = rest((await gatewayWith({ tools: [builtin('one')], limits: { requestBytes: 4000 } })).url);
  const answer = await api.send(method, path, body);
  expect(answer.headers.get('content-type')).toBe('application/problem+json');
  expect(answer.status).toBe(status);
  expect(answer.body).toMatchObject({ status, code: expect.any(String), detail: expect.stringMatching(detail) });
  expect(await api.catalog()).toMatchObject({ revision: 0, enabled: 1 });
});
