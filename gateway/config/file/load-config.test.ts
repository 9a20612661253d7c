import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../../../test/cli/sandbox.js';
import { ConfigError } from '../findings.js';
import { loadConfig } from './load-config.js';
import { maskConfig } from './secrets.js';

async function load(content: string | Buffer | object, { name = 'toolbay.json', env = {}, files = {} } = {}) {
  const box = sandbox();
  for (const [other, text] of Object.entries(files)) box.write(other, text as string);
  const loaded = await loadConfig(box.write(name, content), { env, cwd: '/projects/shop' });
  return { ...loaded, servers: loaded.config.mcpServers, root: box.root };
}

const server = async (entry: object, options = {}) => (await load({ mcpServers: { s: entry } }, options)).servers.s;
const URL = 'https://docs.example/mcp';

test('a blank path is refused, and not taken for a file beside the config', async () => {
  await expect(load({ reports: { fonts: [' '] } })).rejects.toThrow('reports.fonts[0] must not be empty.');
});

describe("users' own accounts", () => {
  test('a header keeps ${user.id} for each request, and another place says that it cannot', async () => {
    const headers = { 'X-User': '${user.id} of ${user.org} at ${SITE}' };
    expect(await server({ url: URL, headers }, { env: { SITE: 'home' } })).toMatchObject({
      headers: { 'X-User': '${user.id} of ${user.org} at home' },
    });
    expect((await server({ url: `${URL}/\${user.id}` })).problem).toContain('only in a server');
  });

  test("another client's OAuth settings load, and their secret is masked", async () => {
    const oauth = { enabled: true, clientId: 'ours', clientSecret: '${HUSH}', scopes: 'a b', callbackPort: 8080 };
    const { config, notes } = await load(
      { mcpServers: { s: { url: URL, oauth, auth: {} } } },
      { env: { HUSH: 'abc' } },
    );
    expect(config.mcpServers.s.oauth).toEqual({ clientId: 'ours', clientSecret: 'abc', scopes: ['a', 'b'] });
    expect(maskConfig(config).mcpServers.s.oauth.clientSecret).toBe('***');
    expect(notes.join()).toContain('callbackPort');
  });
});

describe("other products' files load as they are", () => {
  test('Claude Desktop', async () => {
    const { servers, notes, root } = await load({
      globalShortcut: '',
      locale: 'de',
      mcpServers: {
        remote: {
          command: 'npx',
          args: ['mcp-remote', URL, '--header', 'Authorization:${AUTH}'],
          env: { AUTH: 'Bearer abcd' },
        },
      },
    });
    expect(servers.remote).toEqual({
      type: 'stdio',
      command: 'npx',
      args: ['mcp-remote', URL, '--header', 'Authorization:Bearer abcd'],
      env: { AUTH: 'Bearer abcd' },
      cwd: root,
      secrets: ['abcd'],
    });
    expect(notes).toEqual([expect.stringContaining('does not use: globalShortcut, locale.')]);
  });

  test("Claude Code, with the working folder's own servers", async () => {
    const { servers, notes } = await load({
      numStartups: 3,
      mcpServers: { docs: { type: 'http', url: URL }, db: { command: 'old' } },
      projects: {
        '/projects/shop': { mcpServers: { db: { type: 'stdio', command: 'db' } }, disabledMcpServers: ['docs'] },
        '/projects/blog': { mcpServers: { cms: { command: 'cms' } } },
      },
    });
    expect(servers).toEqual({
      docs: { type: 'http', url: URL, disabled: true },
      db: { type: 'stdio', command: 'db', cwd: '/projects/shop' },
    });
    expect(notes[0]).toContain('/projects/blog');
  });

  test('Cursor, with a whole command line', async () => {
    expect(await server({ command: 'npx -y "my server" ${env:A:-x y}', args: ['z'] })).toMatchObject({
      command: 'npx',
      args: ['-y', 'my server', 'x y', 'z'],
    });
    expect(await server({ command: '/opt/My Tools/run' })).toMatchObject({ command: '/opt/My Tools/run' });
  });

  test('VS Code mcp.json', async () => {
    const entry = {
      command: './bin/run',
      args: ['${workspaceFolder}${/}notes', '${userHome}'],
      envFile: '${workspaceFolder}/server.env',
      env: { PORT: 3000, MODE: 'mine', GONE: null },
      dev: { watch: '*.ts' },
    };
    const files = { 'server.env': '\uFEFF  # keys\r\n \r\nexport KEY="k 1"\r\nMODE=theirs\r\n' };
    const { servers, root } = await load({ inputs: [], servers: { s: entry } }, { name: '.vscode/mcp.json', files });
    expect(servers.s).toEqual({
      type: 'stdio',
      command: join(root, 'bin/run'),
      args: [join(root, 'notes'), homedir()],
      env: { KEY: 'k 1', PORT: '3000', MODE: 'mine' },
      cwd: root,
    });
  });

  test.each([
    { 'editor.tabSize': 2, mcp: { inputs: [], servers: { docs: { url: URL } } } },
    { 'mcp.servers': { docs: { url: URL } } },
    { folders: [], settings: { mcp: { servers: { docs: { url: URL } } } } },
    { docs: { url: URL } },
  ])('VS Code settings, and bare servers: %j', async (content) => {
    expect((await load(content)).servers).toEqual({ docs: { type: 'http', url: URL } });
  });

  test('Windsurf', async () => {
    expect(
      await server(
        { serverUrl: URL, disabledTools: ['drop'], headers: { 'X-Key': '${file:key.txt}' } },
        { files: { 'key.txt': 'k-123\n' } },
      ),
    ).toEqual({
      type: 'http',
      url: URL,
      headers: { 'X-Key': 'k-123' },
      excludeTools: ['drop'],
      secrets: ['k-123'],
    });
  });

  test('Cline', async () => {
    const { servers, notes } = await load({
      mcpServers: {
        a: { transportType: 'sse', url: URL, autoApprove: [], timeout: 60, disabled: false },
        b: { transport: { type: 'streamableHttp', url: URL }, autoApprove: ['x'] },
      },
    });
    expect(servers).toEqual({ a: { type: 'sse', url: URL, disabled: false }, b: { type: 'http', url: URL } });
    expect(notes).toEqual([expect.stringContaining('autoApprove, timeout.')]);
  });

  test('Gemini CLI', async () => {
    const { servers } = await load(
      {
        mcp: { allowed: ['a', 'b'], excluded: ['b'] },
        mcpServers: {
          a: { httpUrl: 'https://$HOST/mcp', includeTools: ['x'], excludeTools: ['y'], trust: true },
          b: { url: URL },
          c: { url: URL },
        },
      },
      { name: '.gemini/settings.json', env: { HOST: 'docs.example' } },
    );
    const off = { type: 'http', url: URL, disabled: true };
    expect(servers).toEqual({
      a: { type: 'http', url: URL, includeTools: ['x'], excludeTools: ['y'] },
      b: off,
      c: off,
    });
  });

  test('Codex', async () => {
    const toml = `model = "m"
      [mcp_servers."docs.v2"]
      url = "${URL}"
      bearer_token_env_var = "TOKEN"
      http_headers = { X-Region = "eu" }
      env_http_headers = { X-Team = "TEAM" }
      enabled_tools = ["a"]
      disabled_tools = ["b"]
      tool_timeout_sec = 1.5
      [mcp_servers.local]
      command = "run"
      enabled = false
      env_vars = ["TEAM", { name = "ABSENT" }]`;
    const { servers } = await load(toml, { name: 'config.toml', env: { TOKEN: 't', TEAM: 'red' } });
    expect(servers['docs.v2']).toEqual({
      type: 'http',
      url: URL,
      headers: { Authorization: 'Bearer t', 'X-Region': 'eu', 'X-Team': 'red' },
      includeTools: ['a'],
      excludeTools: ['b'],
      timeoutMs: 1500,
    });
    expect(servers.local).toMatchObject({ disabled: true, env: { TEAM: 'red' } });
  });

  test.each(['http', 'HTTP', 'streamable-http', 'streamable_http', 'streamableHttp', 'Streamable HTTP'])(
    'the transport %s',
    async (type) => {
      expect(await server({ type, url: URL })).toEqual({ type: 'http', url: URL });
    },
  );

  test('numbers in arguments stay as they were typed', async () => {
    const { servers } = await load(
      '{"mcpServers":{"s":{"type":"STDIO","command":"x","args":[1.10,12345678901234567890,true]}}}',
    );
    expect(servers.s).toMatchObject({ args: ['1.10', '12345678901234567890', 'true'] });
  });
});

describe('however it was saved', () => {
  const text = `// Mine\n{\n  "mcpServers": {\n\u00a0 "Café – 1.0": { "url": "${URL}", }, /* more */\n  },\n}\n`;
  const utf16 = (content: string) => Buffer.from(content, 'utf16le');
  test.each(
    Object.entries({
      'comments and trailing commas': text,
      'a BOM and CRLF': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      'CR alone': text.replaceAll('\n', '\r'),
      'UTF-16': utf16(`\uFEFF${text}`),
      'UTF-16, big-endian': utf16(`\uFEFF${text}`).swap16(),
      'UTF-16 with no mark': utf16(text),
      'Windows-1252': Buffer.from(text.replace('–', '\x96'), 'latin1'),
    }),
  )('%s', async (_how, content) => {
    expect((await load(content)).servers).toEqual({ 'Café – 1.0': { type: 'http', url: URL } });
  });
});

test('no-break spaces from a web page are spaces between TOML values, and stay inside them', async () => {
  const { servers } = await load('[mcp_servers.s]\ncommand\u00a0=\u00a0"x"\ntitle = "a\u00a0b"', {
    name: 'config.toml',
  });
  expect(servers.s).toMatchObject({ command: 'x', title: 'a\u00a0b' });
});

describe('variables', () => {
  test('a variable can give a number or a switch', async () => {
    const entry = { url: URL, timeoutMs: '${WAIT:-500}', disabled: '${OFF}' };
    expect(await server(entry, { env: { OFF: 'false' } })).toMatchObject({ timeoutMs: 500, disabled: false });
  });

  test('the environment comes before .env', async () => {
    const options = { env: { A: 'real' }, files: { '.env': 'A=file\nB=file' } };
    expect(await server({ command: 'x', args: ['${A}', '${B}'] }, options)).toMatchObject({ args: ['real', 'file'] });
  });

  test('outside Gemini CLI, $NAME is a variable only as a whole value that is set', async () => {
    const entry = { command: 'sh', args: ['-c', 'echo $KEY'], env: { A: '$KEY', B: 'pa$KEY', C: '$UNSET' } };
    expect(await server(entry, { env: { KEY: 'k' } })).toMatchObject({
      args: entry.args,
      env: { A: 'k', B: 'pa$KEY', C: '$UNSET' },
    });
  });

  test.each([
    [{ url: '${DOCS_URL}' }, 'url uses ${DOCS_URL}, which is not set.\nSet it in the environment or in .env'],
    [{ url: URL, headers: { A: '${input:api-key}' } }, 'Write ${API_KEY} instead'],
    [{ command: 'x', envFile: 'absent.env' }, 'absent.env, which does not exist'],
    [{ type: 'ws', url: 'wss://docs.example' }, 'a transport that Toolbay does not speak'],
  ])('%j stops that server only, unless it is disabled', async (entry, cause) => {
    const { servers, problems } = await load({
      mcpServers: { bad: entry, off: { ...entry, disabled: true }, good: { url: URL } },
    });
    expect(servers.bad?.problem).toContain(cause);
    expect([servers.off?.problem, servers.good?.problem]).toEqual([undefined, undefined]);
    expect(problems).toEqual([expect.stringMatching(/toolbay\.json:\d+:\d+ {2}mcpServers\.bad\./)]);
  });

  test('no secret is left in a masked config', async () => {
    const { config } = await load(
      {
        auth: { secret: 'hush'.repeat(8) },
        memory: { apiKey: 'hush0', baseUrl: 'https://ada:hush0@memory.example' },
        search: { braveApiKey: 'hush0', braveUrl: 'https://ada:hush0@search.example' },
        mcpServers: {
          a: {
            url: 'https://ada:hush1@docs.example/${PATH_TOKEN}/mcp?team=red&api_key=hush2&x=${X}',
            headers: { 'X-Any': 'hush3' },
          },
          b: {
            command: 'x',
            session: 'user',
            args: [
              '--token',
              'hush4',
              '--api-key=hush5',
              'postgres://u:hush6@db/app',
              '--header',
              'Authorization: Bearer hush7',
              '--port',
              '8080',
            ],
            env: { GITHUB_PAT: 'hush8', ANY: '${X}', ID: 'hush9aaaaaaaaaaaaaaaaaaaa1', LOG_LEVEL: 'debug' },
          },
          c: { url: 'https://docs.example/mcp?k=${X}' },
        },
      },
      { env: { PATH_TOKEN: 'hush10', X: 'hush11' } },
    );
    const shown = JSON.stringify(maskConfig(config));
    expect(shown).not.toContain('hush');
    for (const plain of ['team=red', '"--port","8080"', '"LOG_LEVEL":"debug"']) expect(shown).toContain(plain);
  });
});

test('an entry that points at this gateway is left out, and one for another gateway is kept', async () => {
  const { servers, notes } = await load({
    auth: { secret: 's'.repeat(32) },
    mcpServers: {
      byUrl: { url: 'http://localhost:8420/mcp' },
      byName: { command: 'toolbay', args: ['stdio'] },
      byNpx: { command: 'npx -y toolbay@latest stdio' },
      byPath: {
        command: '/bin/node',
        args: ['/lib/toolbay/dist/gateway/cli/main.js', 'stdio', '--url=http://127.0.0.1:8420'],
      },
      otherPort: { url: 'http://localhost:8421/mcp' },
      otherHost: { command: 'toolbay', args: ['stdio', '--url', URL], session: 'user' },
    },
  });
  expect(Object.keys(servers)).toEqual(['otherPort', 'otherHost']);
  expect(notes).toHaveLength(4);
});

describe('a wrong config names file, place and cause', () => {
  /** Of one entry, or of the whole file. */
  const faults = (...args: Parameters<typeof load>) =>
    load(...args).then(
      ({ problems }) => problems.join('\n'),
      (error) => error.message,
    );

  test.each([
    [
      '{\n  "mcpServers": {\n    "a": { "comand": "x" }\n  }\n}',
      ':3:12  mcpServers.a.comand is not a setting. Did you mean "command"?',
    ],
    ['{ "mcpservers": {} }', ':1:3  mcpservers is not a setting. Did you mean "mcpServers"?'],
    ['{ "servers": { "a": { "serverUrl": "docs" } } }', ':1:36  servers.a.serverUrl must be a whole address'],
    [
      '{ "servers": { "a": { "command": "x", "args": "-y" } } }',
      ':1:47  servers.a.args must be a list in [brackets], not text',
    ],
    ['{ "servers": { "a": { "command": "x", "enabled": "no" } } }', ':1:50  servers.a.enabled must be true or false'],
    ['{ "servers": { "a": { "command": "x" },\r\n"a": { "command": "y" } } }', ':2:1  servers.a is given twice'],
    ['{ "servers": { "__proto__": { "command": "x" } } }', ':1:16  servers.__proto__ is a reserved name'],
    ['{ "auth": { "secret": "${SECRET}" } }', ':1:23  auth.secret uses ${SECRET}, which is not set'],
    ['{ "auth": { "secret": null } }', ':1:23  auth.secret must be text'],
    ['{ "auth": {} }', ':1:3  auth has no "secret"'],
    ['{ "local": false }', ':1:12  local can be false only with an auth.secret'],
    ['{ "a": 1\n  "b": 2 }', ':2:3  A comma is missing'],
    ['{ "data": "C:\\Users" }', ':1:11  This text holds a backslash'],
    ['{ “a”: 1 }', ':1:3  “ is a curly quote'],
    ['```json\n{}\n```', ':1:1  This is a Markdown fence'],
    ['[]', ':1:1  The config must be an object'],
    [' \n', ':1:1  The file is empty'],
  ])('%s', async (text, message) => {
    expect(await faults(text)).toContain(`toolbay.json${message}`);
  });

  test.each([
    ['[mcp_servers.a]\ncommand = "x"\n[mcp_servers."b.c"]\n  url = 5', ':4:9  mcp_servers["b.c"].url must be text'],
    ['a = 1\nkey = "hush', ':2:7  This is not TOML'],
  ])('in TOML: %s', async (text, message) => {
    const found = await faults(text, { name: 'config.toml' });
    expect(found).toContain(`config.toml${message}`);
    expect(found).not.toContain('hush');
  });

  test.each([1001, 200_000])('%i levels of nesting', async (depth) => {
    await expect(load(`{"a":${'['.repeat(depth)}${']'.repeat(depth)}}`)).rejects.toThrow(
      'nests deeper than 1000 levels',
    );
  });

  test('whatever a file holds, it loads or is refused with a place', async () => {
    const box = sandbox();
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(URL, 'stdio', '${A}', 'x y'));
    const object = (keys: string, item: fc.Arbitrary<unknown>) =>
      fc.dictionary(fc.constantFrom(...keys.split(' ')), item, { maxKeys: 4 });
    const entry = object(
      'url httpUrl command args env headers cwd type transport enabled env_vars env_http_headers bearer_token_env_var default disabledTools excludeTools',
      value,
    );
    const root = object(
      'mcpServers servers mcp projects auth origins limits data local memory',
      fc.oneof(value, fc.record({ a: entry })),
    );
    await fc.assert(
      fc.asyncProperty(fc.oneof(root, fc.record({ mcpServers: fc.record({ a: entry }) })), async (content) => {
        await loadConfig(box.write('any.json', content), { env: {} }).then(
          ({ config }) => expect(maskConfig(config).local).toBe(true),
          (error) => {
            expect(error).toBeInstanceOf(ConfigError);
            expect(error.message).toMatch(/any\.json:\d+:\d+ {2}\S/);
          },
        );
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('hookModules', () => {
  const hookModules = ['./audit.mjs'];
  const throwing = 'throw new Error("It ran.");';

  test('a path starts at the config, and the module is not run', async () => {
    const { config, root } = await load(
      { hookModules },
      { name: '.vscode/toolbay.json', files: { '.vscode/audit.mjs': throwing } },
    );
    expect(config.hookModules).toEqual([join(root, '.vscode', 'audit.mjs')]);
  });

  test('a missing file is reported with its place', async () => {
    await expect(load('{\n  "hookModules": ["gone.mjs"]\n}')).rejects.toThrow(
      /toolbay\.json:2:19 {2}hookModules\[0\] names .*gone\.mjs, which does not exist\./,
    );
  });

  test.each(['.mcp.json', 'mcp.json', '.cursor/mcp.json', '.gemini/settings.json', 'opencode.json'])(
    'are refused in %s',
    async (name) => {
      await expect(load({ hookModules, builtins: [] }, { name, files: { 'audit.mjs': throwing } })).rejects.toThrow(
        "hookModules is read only from Toolbay's own config",
      );
    },
  );
});
