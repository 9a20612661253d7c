import { resolve } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { LOCAL_LIMITS, limits } from './limits-shape.js';
import { normaliseOptions } from './normalise.js';

const DEFAULT_LIMITS = limits.parse({});
const secret = 's'.repeat(32);

afterEach(() => vi.unstubAllEnvs());

test('what a program leaves out gets its default', () => {
  const config = normaliseOptions({
    data: 'here',
    limits: { drainMs: 0 },
    mcpServers: {
      a: { url: 'https://a.example/mcp' },
      b: { url: 'https://b.example/sse' },
      c: { command: '${C}', session: 'user' },
    },
  });
  expect(config).toMatchObject({ local: false, data: resolve('here'), builtins: [], maxNameLength: 50, warnAbove: 40 });
  expect(config.limits).toEqual({ ...DEFAULT_LIMITS, drainMs: 0 });
  expect(config.mcpServers).toEqual({
    a: { type: 'http', url: 'https://a.example/mcp' },
    b: { type: 'sse', url: 'https://b.example/sse' },
    c: { type: 'stdio', command: '${C}', session: 'user' },
  });
  expect(normaliseOptions({ local: true }).limits).toEqual({ ...DEFAULT_LIMITS, ...LOCAL_LIMITS });
});

test('a key whose value is undefined counts as left out', () => {
  const server = { command: 'x', env: { A: undefined }, other: undefined };
  const config = normaliseOptions({ local: true, limits: { callsInFlight: undefined }, mcpServers: { server } });
  expect(config.mcpServers.server).toStrictEqual({ type: 'stdio', command: 'x', env: {} });
  expect(config.limits.callsInFlight).toBe(10_000);
});

test('origins are a list or a map, and end up as a browser sends them', () => {
  expect(normaliseOptions({ origins: ['https://App.Example:443/', 'chrome-extension://abc'] }).origins).toEqual({
    'https://app.example': null,
    'chrome-extension://abc': null,
  });
  expect(normaliseOptions({ origins: { 'http://localhost:3000': ['read'] } }).origins).toEqual({
    'http://localhost:3000': ['read'],
  });
});

test('the memory key falls back to SUPERMEMORY_API_KEY', () => {
  vi.stubEnv('SUPERMEMORY_API_KEY', 'from-env');
  expect(normaliseOptions({}).memory).toEqual({ apiKey: 'from-env' });
  expect(normaliseOptions({ memory: { apiKey: 'own' } }).memory).toEqual({ apiKey: 'own' });
});

test.each([
  [{ local: true, auth: { secret } }, 'local cannot be true together with auth.secret'],
  [{ auth: { secret: 'short' } }, 'auth.secret must have at least 32 characters'],
  [{ auth: { issuer: 'https://id.example' } }, 'auth has no "audience"'],
  [{ database: 'postgres://db.example/app' }, 'database needs "encryptionKeys"'],
  [{ database: 'mysql://db.example/app' }, 'database must be an address such as postgres://'],
  [{ encryptionKeys: ['short'] }, 'must have at least 32 characters'],
  [{ mcpServers: { a: { command: 'x' } } }, /mcpServers\.a is a command .*\n.*"session"/],
  [{ mcpServers: { 'a b': {} } }, 'mcpServers["a b"] needs a "url" or a "command"'],
  [{ mcpServers: { a: { url: 'localhost:3000' } } }, 'mcpServers.a.url must be a whole address'],
  [{ mcpServers: { a: { url: 'http://a.example', type: 'stdio' } } }, 'does not fit a server with a "url"'],
  [{ mcpServers: { a: { url: 'http://a.example', headers: { A: 'x\ny' } } } }, 'headers.A holds a line break'],
  [{ mcpServers: { a: { url: 'http://a.example', timeoutMs: 2 ** 31 } } }, 'from 1 to 2147483647'],
  [{ origins: ['*'] }, 'origins[0] must name one exact origin'],
  [{ origins: ['https://app.example/shop'] }, 'write https://app.example.'],
  [{ origins: { 'https://app.example': ['write'] } }, 'is "write", but must be one of "read"'],
  [{ limits: { requestByte: 1 } }, 'limits.requestByte is not a setting. Did you mean "requestBytes"?'],
  [{ policy: { tools: [{ group: 'mcp:a' }] } }, 'policy.tools[0] needs "enabled": true or false.'],
  [{ policy: { userServers: 3 } }, 'policy.userServers must be true, false or a list of roles, not a number.'],
  [{ policy: { userServers: ['a', 3] } }, 'policy.userServers[1] must be text in quotes, not a number.'],
  [{ policy: { servers: { ['__proto__']: ['admin'] } } }, 'policy.servers.__proto__ is a reserved name.'],
  [{ record: { day: 3 } }, 'record.day is not a setting. Did you mean "days"?'],
  [{ auth: { secret: 7 }, metrics: 3, mcpServers: { a: {} } }, /^auth\.secret .*\nmetrics .*\nmcpServers\.a /],
  [{ mcpserver: {} }, 'Did you mean "mcpServers"?'],
  [{ maxNameLength: 5 }, 'maxNameLength must be a whole number from 20 to 128, not 5'],
])('the wrong options %j name key and cause', (options, message) => {
  expect(() => normaliseOptions(options as never)).toThrow(message);
});

test('hook modules are found from the working folder', () => {
  expect(normaliseOptions({}).hookModules).toEqual([]);
  expect(normaliseOptions({ hookModules: ['audit.mjs'] }).hookModules).toEqual([resolve('audit.mjs')]);
  expect(normaliseOptions({ hookModules: Array(100).fill('a.mjs') }).hookModules).toHaveLength(100);
  expect(() => normaliseOptions({ hookModules: Array(101).fill('a.mjs') })).toThrow(
    'hookModules must have at most 100',
  );
});

test.each([
  [(group) => ({ policy: { tools: [{ group, enabled: false }] } }), 'policy.tools[0].group'],
  [(group) => ({ policy: { ask: [{}, { group }] } }), 'policy.ask[1].group'],
  [(group) => ({ sharedProfiles: { work: { groups: { [group]: true } } } }), 'sharedProfiles.work.groups["mpc:git"]'],
])('a group must be of a kind of source that the gateway or the app brings (%#)', (naming, path) => {
  expect(() => normaliseOptions(naming('mpc:git'), ['sql'])).toThrow(
    `${path} must be a group's id, which starts with builtin:, mcp:, webmcp: or sql:, as in "mcp:git".`,
  );
  expect(() => normaliseOptions(naming('sql:shop'))).toThrow('starts with builtin:, mcp: or webmcp:');
  expect(normaliseOptions(naming('sql:shop'), ['sql'])).toMatchObject(naming('sql:shop'));
});
