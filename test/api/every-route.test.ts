// Made from the OpenAPI description, so a new route is tried here as soon as it exists.
import { Validator } from '@cfworker/json-schema';
import { afterAll, describe, expect, test } from 'vitest';
import { SECRET, startGateway } from '../support/gateway.js';
import { startModel } from '../support/model/scripted-model.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { builtin, EVERY_SCOPE, rest, signedIn } from './rest.js';

const SITE = 'https://site.example';
const upstream = await startScripted({ tools: [tool('hers')] });
const model = await startModel(() => 'Hello.');
const gateway = await startGateway({
  auth: { secret: SECRET },
  allowPrivateAddresses: true,
  metrics: true,
  llm: { ...model.config, budget: { tokens: 100_000 } },
  builtins: ['ui'],
  origins: [SITE],
  tools: [builtin('common')],
  limits: { firstListWaitMs: 30_000 },
});
afterAll(() => Promise.all([herPage.body.cancel(), gateway.close(), upstream.close()]));
afterAll(model.close);

// Everything of the victim's has "hers" in it, so that a leak shows in any answer.
const victim = await signedIn(gateway, 'hers-ada', { org: 'hers-org' });
const root = await signedIn(gateway, 'root', { roles: ['admin'] });
await victim.send('POST', '/api/servers', { id: 'hers', url: upstream.url });
await victim.setGroup('webmcp:https://hers.example', { tools: { hers: false } });
await victim.catalog();
await victim.send('POST', '/api/profiles', { name: 'hers' });
await root.send('PUT', '/api/admin/orgs/hers-org/policy', { tools: [{ tools: ['hers-rule'], enabled: false }] });
const herToken = (await victim.send('POST', '/api/tokens', { name: 'hers' })).body;
const herPage = await fetch(`${gateway.url}/api/pages`, {
  method: 'POST',
  headers: { ...victim.headers, origin: SITE },
});
let herEvents = '';
for await (const bytes of herPage.body.values({ preventCancel: true })) {
  herEvents += Buffer.from(bytes);
  if (herEvents.includes('maxBytes')) break;
}
await victim.send('PATCH', '/api/ask', { group: 'mcp:hers', ask: true });
const herCall = await victim.send('POST', '/api/tools/hers__hers/call', {}, { prefer: 'respond-async' });
await victim.send('PATCH', '/api/ask', { group: 'mcp:hers', tool: 'hers', ask: false });
const description = (await root.get('/api/openapi.json')).body;

const OPEN = ['getHealth', 'getReadiness'];
const STREAMS = ['subscribe', 'watchActivity', 'watchView', 'connectPage'];
const IDS = {
  '/api/tools/': 'hers__hers',
  '/api/groups/': 'mcp:hers',
  '/api/profiles/': 'hers',
  '/api/servers/': 'hers',
  '/api/approvals/': herCall.body.id,
  '/api/tokens/': herToken.id,
  '/api/pages/': /"connection":"(.+?)"/.exec(herEvents)[1],
  '/api/admin/users/': 'hers-ada',
  '/api/admin/orgs/': 'hers-org',
};
const row = { group: 'builtin:other', tool: 'common', enabled: false };
/** A valid body for each operation that needs one: a 400 would prove nothing of who may do what. */
const BODIES = {
  setTools: { enabled: { common: false } },
  setGroup: { enabled: false },
  replaceChoices: { choices: [row] },
  setAsk: { group: 'builtin:elsewhere', ask: true },
  answerApproval: { decision: 'once' },
  acceptChanges: { tools: {} },
  setMode: { mode: 'agent' },
  saveProfile: { name: 'theirs' },
  renameProfile: { name: 'taken' },
  activateProfile: { name: null },
  setSharedProfiles: { Reading: { groups: { 'mcp:docs': ['search'] } } },
  createChatCompletion: { messages: [{ role: 'user', content: 'Hello?' }] },
  addServer: { id: 'theirs', url: upstream.url, disabled: true },
  updateServer: { title: 'Taken' },
  setCredential: { token: 'a-key' },
  reportTab: { tab: 'theirs', url: `${SITE}/`, focusedAt: 0, tools: [] },
  sendPageMessages: { messages: [{ left: 'theirs' }] },
  sendViewInputs: { life: 'theirs', inputs: [] },
  updateUser: { disabled: true },
  replaceUserChoices: { choices: [row] },
  setUserChoices: { choices: [row] },
  setPolicy: { tools: [{ enabled: false }] },
};
const QUERIES = { findTools: '?query=hers' };

const operations = Object.entries(description.paths).flatMap(([template, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ ...operation, template, method: method.toUpperCase() })),
);

async function attempt(caller, { method, template, operationId, requestBody, responses }) {
  const [prefix] = template.split('{');
  if (prefix !== template) expect(IDS, 'an id of the victim for this route').toHaveProperty([prefix]);
  if (requestBody?.required) expect(BODIES, 'a body for this route').toHaveProperty(operationId);
  const path = template.replace(/\{\w+\}/, encodeURIComponent(IDS[prefix])) + (QUERIES[operationId] ?? '');
  const headers = template.startsWith('/api/page') ? { origin: SITE } : {};
  if (STREAMS.includes(operationId)) return { ...(await caller.stream(path, { method, headers })), text: '' };
  const answer = await caller.send(method, path, BODIES[operationId], headers);
  const { schema } = Object.values((responses[answer.status] ?? responses.default)?.content ?? {})[0] ?? {};
  if (schema)
    expect(
      new Validator({ ...schema, components: description.components }, '2020-12').validate(answer.body).errors,
    ).toEqual([]);
  return answer;
}

const allThatIsHers = async () => [
  (await root.get('/api/admin/users/hers-ada/export')).body,
  (await root.get('/api/admin/orgs/hers-org/policy')).body,
];
const before = await allThatIsHers();

test('only the health routes are open, and every other names one scope', () => {
  expect(operations.filter(({ security }) => security.length === 0).map(({ operationId }) => operationId)).toEqual(
    OPEN,
  );
  for (const { security } of operations) for (const { bearer } of security) expect(bearer).toHaveLength(1);
});

test('every route says what it answers with', () => {
  const isSilent = ({ content }) => content && Object.keys(content).length === 0;
  const silent = operations.filter(({ responses }) => Object.values(responses).some(isSilent));
  expect(silent.map(({ operationId }) => operationId)).toEqual([]);
});

describe.each(operations.filter(({ security }) => security.length > 0))('$method $template', (operation) => {
  const scope = operation.security[0].bearer[0].replace('toolbay:', '');
  const isForAdmins = /^\/api\/(admin|metrics)/.test(operation.template);
  const namesHers = operation.template.includes('{');

  test('refuses nobody', async () => {
    expect((await attempt(rest(gateway.url), operation)).status).toBe(401);
  });

  test('refuses an admin who has every scope but its own', async () => {
    const caller = await signedIn(gateway, 'root', {
      roles: ['admin'],
      scopes: EVERY_SCOPE.filter((held) => held !== scope),
    });
    expect((await attempt(caller, operation)).status).toBe(403);
  });

  test.each([
    ['another user, who is no admin', 'colleague', { org: 'hers-org' }, isForAdmins ? 403 : 404],
    ["another org's admin", 'rival', { org: 'other-org', roles: ['admin'] }, namesHers ? 404 : 403],
  ])('shows and changes nothing of hers for %s', async (_who, user, claims, refusal) => {
    const answer = await attempt(await signedIn(gateway, user, claims), operation);
    const isOwnBusiness = !namesHers && (!isForAdmins || (claims.roles && operation.operationId === 'listUsers'));
    if (isOwnBusiness) {
      expect(answer.status).toBeLessThan(300);
      expect(answer.text.replaceAll('hers-org', '')).not.toMatch(/\bhers\b/);
    } else expect(answer.status).toBe(refusal);
    expect(await allThatIsHers()).toEqual(before);
  });
});

test('every answer that she and an admin get fits the description', async () => {
  const reads = operations.filter(({ method }) => method === 'GET');
  for (const operation of [
    ...reads,
    ...operations.filter(({ operationId }) => /^(set|call|replace)/.test(operationId)),
  ]) {
    const answer = await attempt(/^\/api\/(admin|metrics)/.test(operation.template) ? root : victim, operation);
    expect(answer.status, operation.operationId).not.toBe(400);
    if (operation.method === 'GET') expect(answer.status, operation.operationId).toBe(200);
  }
});
