import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished, vi } from 'vitest';
import { signToken } from '../../gateway/index.js';
import { SECRET, startGateway } from '../support/gateway.js';

export const tokenFor = (user, scopes = ['read', 'switch', 'call']) => signToken({ secret: SECRET, user, scopes });

/** An official MCP client, with the calls that the tests make most. */
export async function connectAgent(url, token?) {
  const client = new Client({ name: 'agent', version: '1' });
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
  async function attempt(name, args = {}, options?) {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, options);
    return {
      isError: isError ?? false,
      text: content[0].text,
      notes: content
        .slice(1)
        .map(({ text }) => text)
        .join('\n'),
    };
  }
  async function call(name, args?, options?) {
    const { isError, text, notes } = await attempt(name, args, options);
    if (isError || notes.includes('Problems')) throw new Error(`${text}\n${notes}`);
    return JSON.parse(text);
  }
  return {
    client,
    attempt,
    call,
    run: (code, options?) => call('ui_run', { code }, options),
    /** The message of code that is expected to fail. */
    async fail(code) {
      const { isError, text } = await attempt('ui_run', { code });
      if (!isError) throw new Error(`It gave ${text.slice(0, 200)}`);
      return text;
    },
  };
}

/** A gateway with the pack, whose root is a new folder with another beside it. */
export async function startStage({ ui, ...options } = {}) {
  const around = realpathSync(mkdtempSync(join(tmpdir(), 'toolbay-ui-')));
  const [root, outside] = ['root', 'outside'].map((name) => join(around, name));
  for (const folder of [root, outside]) mkdirSync(folder);
  const gateway = await startGateway({ builtins: ['ui'], ui: { root, timeLimitMs: 60_000, ...ui }, ...options });
  const agents = [];
  return {
    ...gateway,
    root,
    outside,
    write(path, text, mode?) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text, { mode });
      return join(root, path);
    },
    async agent(user?) {
      const agent = await connectAgent(gateway.url, user && (await tokenFor(user)));
      agents.push(agent);
      return agent;
    },
    async close() {
      await Promise.all(agents.map(({ client }) => client.close()));
      await gateway.close();
      rmSync(around, { recursive: true, force: true });
    },
  };
}

/** A Lua expression for a JSON value. */
export const luaValue = (value) => `json.decode([=====[${JSON.stringify(value)}]=====])`;

/** Until the test ends, the system's browser is a script that only notes its URL. Returns what reads those. */
export function standInBrowser(stage, exitCode = 0) {
  const opened = stage.write('opened', '');
  vi.stubEnv('BROWSER', stage.write('browser', `#!/bin/sh\necho "$1" >> '${opened}'\nexit ${exitCode}\n`, 0o755));
  onTestFinished(() => void vi.unstubAllEnvs());
  return () => readFileSync(opened, 'utf8').split('\n').slice(0, -1);
}
