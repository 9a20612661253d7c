import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matchesAny, matchesPattern } from '../../../../core/patterns.js';
import { sandbox } from '../../../../test/cli/sandbox.js';
import { loadDataFolder } from '../data-folder.js';
import { loadConfig } from '../load-config.js';
import { ownSpelling } from '../server-spellings.js';
import { toToolLists } from '../switches.js';
import { PRODUCTS, productOf } from './index.js';
import { patternsAfter } from './opencode.js';

const url = 'http://127.0.0.1:9/mcp';
const SECRET = 's'.repeat(32);

async function load(name: string, content: string | object, { env = {}, files = {} } = {}) {
  const box = sandbox();
  for (const [other, text] of Object.entries(files)) box.write(other, text);
  const file = box.write(name, content);
  const loaded = await loadConfig(file, { env: { HOME: box.home, ...env } });
  return { ...loaded, servers: loaded.config.mcpServers, said: loaded.notes.join('\n'), root: box.root, file };
}

test.each([
  ['toolbay', '.gemini/toolbay.json', { ui: { theme: 'x' } }],
  ['toolbay', 'gateway.toml', { mcp_servers: {} }],
  ['toolbay', 'servers.json', { mcpServers: {} }],
  ['codex', '.codex/config.toml', {}],
  ['codex', 'copy.toml', { mcp_servers: {}, tui: {} }],
  ['gemini', 'settings.json', { security: { auth: {} } }],
  ['opencode', 'copy.json', { mcp: { a: { type: 'local', command: ['a'] } } }],
  ['zed', 'settings.json', { context_servers: {} }],
  ['goose', 'config.yaml', { extensions: { a: { cmd: 'a' } } }],
  ['copilot', '.mcp.json', { mcpServers: { a: { url, tools: ['*'] } } }],
  ['claude-code', '.mcp.json', { mcpServers: {} }],
  ['vscode', 'Code/User/mcp.json', {}],
  ['windsurf', '.codeium/windsurf/mcp_config.json', {}],
  ['cline', '.roo/mcp.json', {}],
  ['other', 'mcp.json', {}],
])('the file of %s is told: %s with %j', (name, file, root) => {
  expect(productOf(`/home/ada/${file}`, root).name).toBe(name);
});

describe("another product's settings", () => {
  const mcpServers = { docs: { url } };
  const theirs = {
    tui: { notifications: true },
    ui: { theme: 'dark' },
    search: true,
    memory: { enabled: true },
    auth: { type: 'oauth' },
    policy: 'strict',
    limits: { maxTokens: 5 },
    metrics: { port: 1 },
    llm: { model: 'm', temperature: 1 },
    server: { port: 1 },
    locale: 'de',
    mcp: { serverCommand: 'x', server: 1 },
  };

  test.each(['.gemini/settings.json', '.claude.json', '.vscode/settings.json', '.cursor/mcp.json', '.mcp.json'])(
    'are neither refused nor applied in %s',
    async (name) => {
      const { config, problems } = await load(name, { ...theirs, mcpServers });
      expect(problems).toEqual([]);
      expect(config).toEqual((await load('toolbay.json', { mcpServers })).config);
    },
  );

  test('are not applied even when they would be valid as ours, and a note says so', async () => {
    const valid = {
      data: '/elsewhere',
      origins: ['https://app.example'],
      limits: { callsPerSecond: 1 },
      metrics: true,
    };
    const { config, said, file } = await load('.gemini/settings.json', { ...valid, mcpServers });
    expect(config).toEqual((await load('toolbay.json', { mcpServers })).config);
    expect(await loadDataFolder(file)).toBe(config.data);
    for (const key of Object.keys(valid)) expect(said).toContain(`"${key}" is not applied`);
  });

  test.each(['.gemini/settings.json', '.cursor/mcp.json'])(
    'do not hide those that are plainly ours in %s',
    async (name) => {
      const policy = { tools: [{ group: 'mcp:docs', enabled: false }] };
      const ours = { auth: { secret: SECRET }, policy, origins: ['https://app.example'] };
      const { config } = await load(name, { ...theirs, ...ours, mcpServers });
      expect(config).toMatchObject({ local: false, auth: ours.auth, policy, origins: { 'https://app.example': null } });
      expect(config.ui).toBeUndefined();
    },
  );

  test.each([
    [{ auth: { secret: '${UNSET}' } }, 'is not set'],
    [{ auth: { secrte: SECRET } }, 'Did you mean "secret"?'],
    [{ auht: { secret: SECRET } }, 'Did you mean "auth"?'],
    [{ policy: { tools: [{ group: 'docs', enabled: false }] } }, "must be a group's id"],
    [{ onToolChange: 'hodl' }, 'must be one of'],
  ])('a guard of ours with a slip in it is never dropped: %j', async (settings, message) => {
    await expect(load('.gemini/settings.json', { ...settings, mcpServers })).rejects.toThrow(message);
  });

  test('a file of servers alone takes our settings, and reports a slip in them', async () => {
    expect((await load('mcp.json', { limits: { callsPerSecond: 3 } })).config.limits.callsPerSecond).toBe(3);
    await expect(load('mcp.json', { limits: { callsPerSecnd: 3 } })).rejects.toThrow('Did you mean');
    await expect(load('mcp.json', { mcpservers: mcpServers })).rejects.toThrow('Did you mean "mcpServers"?');
  });

  test("in Toolbay's own file the same keys are errors", async () => {
    await expect(load('toolbay.json', { ui: theirs.ui })).rejects.toThrow('ui.theme is not a setting');
    await expect(load('toolbay.json', { tui: {} })).rejects.toThrow('Did you mean "ui"?');
  });

  test("an entry's plain words are not taken for ours", async () => {
    const docs = { url, project: 'my-cloud-project', alias: 'd', default: true, prefix: 'docs_' };
    expect((await load('.mcp.json', { mcpServers: { docs } })).servers.docs).toEqual({ type: 'http', url });
  });
});

test.each([
  ['.mcp.json', { mcpServers: { s: { url, timeout: 5000 } } }, 5000],
  ['.mcp.json', { mcpServers: { s: { url, timeout: 60 } } }, undefined],
  ['.gemini/settings.json', { mcpServers: { s: { url, timeout: 5000 } } }, 5000],
  ['.copilot/mcp-config.json', { mcpServers: { s: { url, timeout: 5000 } } }, 5000],
  ['.roo/mcp.json', { mcpServers: { s: { url, timeout: '5' } } }, 5000],
  ['cline_mcp_settings.json', { mcpServers: { s: { url, timeout: 5 } } }, 5000],
  ['opencode.json', { mcp: { s: { type: 'remote', url, timeout: 5000 } } }, 5000],
  ['opencode.json', { mcp: { timeout: { execution: 5000 }, servers: { s: { type: 'remote', url } } } }, 5000],
  ['zed/settings.json', { context_server_timeout: 5, context_servers: { s: { url } } }, 5000],
  ['goose/config.yaml', { extensions: { s: { uri: url, timeout: 5 } } }, 5000],
  ['.cursor/mcp.json', { mcpServers: { s: { url, timeout: 5000 } } }, undefined],
])('a timeout in %s is in its own unit: %j', async (name, content, timeoutMs) => {
  expect((await load(name, content)).servers).toEqual({ s: { type: 'http', url, timeoutMs } });
});

test('Codex: a client id, scopes, and a header whose variable is unset', async () => {
  const toml = `[mcp_servers.s]\nurl = "${url}"\nscopes = ["a"]\nenv_http_headers = { X-Key = "UNSET" }
    [mcp_servers.s.oauth]\nclient_id = "mine"\ncallback_port = 1\n[mcp_servers.s.tools.x]\napproval_mode = "approve"`;
  expect((await load('.codex/config.toml', toml)).servers).toEqual({
    s: { type: 'http', url, oauth: { clientId: 'mine', scopes: ['a'] } },
  });
});

test('Gemini CLI: servers and tools that are switched off elsewhere', async () => {
  const files = { 'home/.gemini/mcp-server-enablement.json': { off: { enabled: false }, on: { enabled: true } } };
  const settings = {
    tools: { exclude: ['run_shell_command', 'mcp_on_drop'] },
    mcpServers: { Off: { url }, on: { url } },
  };
  expect((await load('shop/.gemini/settings.json', settings, { files })).servers).toEqual({
    Off: { type: 'http', url, disabled: true },
    on: { type: 'http', url, excludeTools: ['drop'] },
  });
});

test('Copilot CLI: allow-lists, and a server that its settings disable', async () => {
  const mcpServers = { none: { url, tools: [] }, all: { url, tools: ['*'] }, some: { url, tools: ['a'] } };
  const files = { '.copilot/settings.json': { disabledMcpServers: ['all'] } };
  expect((await load('.copilot/mcp-config.json', { mcpServers }, { files })).servers).toEqual({
    none: { type: 'http', url, includeTools: [] },
    all: { type: 'http', url, disabled: true },
    some: { type: 'http', url, includeTools: ['a'] },
  });
});

describe('opencode', () => {
  test('commands, variables, files and sign-in', async () => {
    const mcp = {
      local: { type: 'local', command: ['sh', '-c', 'echo ${X}', '{env:A}', 80], environment: { B: '{file:b.txt}' } },
      remote: { type: 'remote', url, headers: { Authorization: 'Bearer {env:UNSET}' }, oauth: { scope: 'a b' } },
      off: { type: 'remote', url, enabled: false, oauth: false },
      inherited: { enabled: false },
    };
    const options = { env: { A: 'a' }, files: { '.opencode/b.txt': 'b\n' } };
    const { servers, problems, root } = await load('.opencode/opencode.jsonc', { mcp }, options);
    expect(problems).toEqual([]);
    expect(servers).toEqual({
      local: { type: 'stdio', command: 'sh', args: ['-c', 'echo ${X}', 'a', '80'], env: { B: 'b' }, cwd: root },
      remote: { type: 'http', url, oauth: { scopes: ['a', 'b'] } },
      off: { type: 'http', url, disabled: true, oauth: false },
    });
  });

  test('a fault in a command is named where it was written', async () => {
    const { problems } = await load('opencode.json', { mcp: { s: { type: 'local', command: ['a', 'b', {}] } } });
    expect(problems).toEqual([expect.stringContaining('mcp.s.command[2] must be text')]);
  });

  test.each([
    [{ tools: { 'my_db*': false, bash: false } }, { includeTools: [] }],
    [{ tools: { 'my_db_*': false }, permission: { my_db_read: 'allow' } }, { includeTools: ['read'] }],
    [{ permission: { my_db_drop: { '*': 'deny' }, edit: 'deny', other_x: 'deny' } }, { excludeTools: ['drop'] }],
    [{ permission: { my_db_drop: 'deny', '*': 'ask' } }, {}],
    [{ permission: 'deny' }, { includeTools: [] }],
  ])('%j switches tools off', async (rules, lists) => {
    const { servers } = await load('opencode.json', { ...rules, mcp: { 'my.db': { type: 'remote', url } } });
    expect(servers['my.db']).toEqual({ type: 'http', url, ...lists });
  });

  const word = (...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 4 });

  test("a pattern for a whole name fits the same tools once the server's part is taken off", () => {
    fc.assert(
      fc.property(word('a', '_'), word('a', '_', '*'), word('a', '_'), (prefix, pattern, tool) => {
        expect(matchesAny(patternsAfter(prefix, pattern), tool)).toBe(matchesPattern(pattern, prefix + tool));
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  test('no tool is on in our lists that the last switch to fit it has off', () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(word('a', 'b', '*'), fc.boolean())), word('a', 'b'), (switches, tool) => {
        const { includeTools = ['*'], excludeTools } = toToolLists(switches);
        const isOn = switches.findLast(([pattern]) => matchesPattern(pattern, tool))?.[1] ?? true;
        expect(isOn || !matchesAny(includeTools, tool) || matchesAny(excludeTools, tool)).toBe(true);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('Zed', () => {
  test('both forms of a command load, and what an extension provides is left out', async () => {
    const context_servers = {
      flat: { source: 'custom', command: 'run', args: ['a'], env: null },
      nested: { command: { path: 'run', args: ['a'], env: null }, settings: {} },
      provided: { source: 'extension', command: null, settings: { key: 'k' } },
    };
    const { servers, said, root } = await load('.zed/settings.json', { search: { regex: true }, context_servers });
    const run = { type: 'stdio', command: 'run', args: ['a'], cwd: root };
    expect(servers).toEqual({ flat: run, nested: run });
    expect(said).toContain('"provided", which only an extension of Zed can start');
  });

  const chosen = { context_servers: { s: { tools: { a: true, b: false } } } };
  test.each([
    [{ profiles: { write: chosen } }, { excludeTools: ['b'] }],
    [
      { default_profile: 'mine', profiles: { mine: chosen } },
      { includeTools: ['a'], excludeTools: ['b'] },
    ],
    [{ default_profile: 'ask' }, { includeTools: [] }],
    [{ profiles: { unused: chosen } }, {}],
    [{ tool_permissions: { tools: { 'mcp:s:c': { default: 'deny' } } } }, { excludeTools: ['c'] }],
  ])('the agent %j', async (agent, lists) => {
    const { servers } = await load('zed/settings.json', { agent, context_servers: { s: { url } } });
    expect(servers.s).toEqual({ type: 'http', url, ...lists });
  });
});

describe('Goose', () => {
  test('commands and addresses load, and its own extensions are left out', async () => {
    const yaml = `GOOSE_MODEL: m
extensions:
  developer: { type: builtin, name: developer, enabled: true }
  todo: { type: platform, enabled: true }
  local:
    type: stdio
    cmd: ./run
    args: [--version, 1.10]
    envs: { MODE: on }
    env_keys: [NAME]
    available_tools: []
    description:
  remote:
    type: streamable_http
    uri: ${url}
    enabled: false
    headers: { X-Name: "is $NAME" }
    env_keys: [NAME]
    available_tools: [a]
`;
    const { servers, root } = await load('goose/config.yaml', yaml, { env: { NAME: 'ada' } });
    expect(servers).toEqual({
      local: {
        type: 'stdio',
        command: join(root, 'goose/run'),
        args: ['--version', '1.10'],
        env: { NAME: 'ada', MODE: 'on' },
        cwd: join(root, 'goose'),
      },
      remote: { type: 'http', url, disabled: true, headers: { 'X-Name': 'is ada' }, includeTools: ['a'] },
    });
  });

  test.each([
    ['extensions:\n  a:\n    cmd: [[]]\n', ':3:10  extensions.a.cmd must be text'],
    ['extensions:\n  a: {cmd: x}\n  a: {cmd: y}\n', ':3:3  extensions.a is given twice'],
    ['extensions:\n  a: {cmd: x, env_keys: [KEY]}\n', 'uses ${KEY}, which is not set'],
    ['a: "x" hush\n', ':1:8  This is not YAML'],
    ['a: *hush\n', 'This is not YAML'],
    ['a: &a [*a]\n', 'nests deeper than'],
    ['['.repeat(5000), 'This is not YAML'],
  ])('a fault is named with its place (%#)', async (yaml, message) => {
    const found = await load('goose/config.yaml', yaml).then(
      ({ problems }) => problems.join(),
      (error) => error.message,
    );
    expect(found).toContain(message);
    expect(found).not.toContain('hush');
  });
});

test.each([
  [
    'codex',
    { command: 'sh', args: ['${X}'], env_vars: ['A'], tool_timeout_sec: 2, required: true },
    { command: 'sh', args: ['$${X}'], env_vars: ['A'], timeoutMs: 2000 },
  ],
  ['codex', { url, bearer_token_env_var: 'KEY' }, { url, headers: { Authorization: 'Bearer ${KEY}' } }],
  ['gemini', { httpUrl: url, headers: { A: '$KEY' }, trust: true }, { type: 'http', url, headers: { A: '${KEY}' } }],
  [
    'opencode',
    { type: 'local', command: ['run', '{file:key}'], environment: { A: '{env:KEY}' }, enabled: false },
    { type: 'stdio', command: 'run', args: ['${file:/shop/key}'], env: { A: '${KEY:-}' }, disabled: true },
  ],
])("an entry of %s is given in Toolbay's spelling, with its variables unfilled", (name, written, entry) => {
  expect(ownSpelling(PRODUCTS[name], '/shop/config', { s: written }, ['s'])).toMatchObject({ entry, faults: [] });
});
