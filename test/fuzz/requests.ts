// Whole requests, for the readers that stand behind a route: JSON-RPC, cursors, request state, ids and times.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { loadConfig } from '../../gateway/config/file/load-config.js';
import { ConfigError } from '../../gateway/config/findings.js';
import { createGateway } from '../../gateway/index.js';
import { META, MODERN_VERSION } from '../../gateway/protocol/revisions.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { JSON_PIECES, nativeJson, objectTexts } from './json-texts.js';
import type { Target } from './target.js';

const METHODS = [
  ...['initialize', 'ping', 'server/discover', 'tools/list', 'tools/call', 'prompts/get', 'resources/read'],
  ...['resources/subscribe', 'completion/complete', 'logging/setLevel', 'tasks/get', 'tasks/list', 'tasks/cancel'],
  ...['skills/get', 'notifications/cancelled', 'notifications/progress', 'constructor'],
];
const PARAMS = objectTexts(
  [
    ...['name', 'arguments', 'uri', 'cursor', 'requestState', 'inputResponses', 'taskId', 'ref', 'type', 'level'],
    ...['_meta', 'progressToken', 'requestId', 'protocolVersion', 'capabilities', 'clientInfo', 'toString'],
  ],
  ['listReminders', 'toolbay:a/b', 'toolbay:%/', 'ui://toolbay/%/a', 'ref/prompt', 'ref/resource', '2025-11-25'],
);
const CONFIGS = objectTexts(
  [
    ...['mcpServers', 'servers', 'a', 'url', 'command', 'args', 'env', 'headers', 'type', 'auth', 'secret', 'limits'],
    ...['origins', 'policy', 'tools', 'llm', 'builtins', 'profiles', 'projects', 'oauth', 'toString', '__proto__'],
  ],
  ['https://a.example', 'node "a b', '${A}', '${A:-b}', 'sse', '*', 'ui'],
);
const QUERIES = [
  ...['before', 'since', 'until', 'limit', 'tool'].map((name) => `/api/activity?${name}=`),
  ...['/api/profiles?after=', '/api/admin/users?after=', '/api/tools?profile=', '/api/tools/', '/api/groups/'],
  '/oauth/callback?code=a&state=',
];

const FROM_SERVER = objectTexts(
  [
    'requestId',
    'progressToken',
    'uri',
    'level',
    'taskId',
    'task',
    'content',
    'type',
    'resultType',
    'inputRequests',
    'method',
  ],
  ['resource_link', 'task', 'roots/list'],
);
const NOTIFICATIONS = ['cancelled', 'progress', 'message', 'resources/updated', 'tasks/status'];

/** The gateway listens nowhere, its one server is a scripted one, and a config is only read. */
export async function openRequestTargets(): Promise<{ targets: Target[]; close(): Promise<void> }> {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-fuzz-'));
  const errors = [];
  const log = (level, message, fields) => level === 'error' && errors.push({ message, ...fields });
  const server = await startScripted({
    tools: [tool('say')],
    resourceTemplates: [{ name: 'a', uriTemplate: 'a:{b}' }],
    on: {
      'tools/call'({ arguments: { text = '{}' } = {} }, { id, response }) {
        const notifications = NOTIFICATIONS.map((name) => `"method":"notifications/${name}","params":${text}`);
        const messages = [...notifications, `"id":${id},"result":${text}`, `"id":${id},"result":{"content":[]}`];
        response.writeHead(200, { 'content-type': 'text/event-stream' });
        response.end(messages.map((members) => `data: {"jsonrpc":"2.0",${members}}\n\n`).join(''));
      },
    },
  });
  const mcpServers = { s: { url: server.url } };
  const limits = { firstListWaitMs: 60_000 };
  const gateway = await createGateway({ local: true, data, builtins: ['reminders'], mcpServers, limits, log });

  async function send(path: string, body?: string, more = {}, method = body === undefined ? 'GET' : 'POST') {
    const headers = { host: 'localhost', 'content-type': 'application/json', accept: 'application/json', ...more };
    const response = await gateway.app.request(`http://localhost${path}`, { method, body, headers });
    const text = await response.text();
    assert.deepEqual(errors.splice(0), []);
    assert(response.status !== 500 && !text.includes('"code":-32603'), text);
    return { status: response.status, text };
  }
  assert.equal((await send('/api/mode', '{"mode":"agent"}', {}, 'PUT')).status, 200);

  const targets: Target[] = [
    {
      name: 'JSON-RPC messages',
      pieces: [...JSON_PIECES, '{"jsonrpc":"2.0","id":1,"method":"ping"}', '"id":', '"params":', '"result":{}'],
      samples: fc
        .tuple(fc.constantFrom(...METHODS), PARAMS, fc.constantFrom('"id":1,', '"id":1e99,', '"id":null,', ''))
        .map(([method, params, id]) => `{"jsonrpc":"2.0",${id}"method":"${method}","params":${params}}`),
      longest: 2 ** 20,
      read: (body) => send('/mcp', body),
      check: (_body, { status, text }) => assert(status === 202 || JSON.parse(text)),
    },
    {
      name: 'JSON-RPC messages of 2026-07-28',
      pieces: ['toolbay:', 'toolbay-', '/', '%', '.', ':', 'listReminders'],
      samples: PARAMS,
      longest: 16_000,
      microseconds: 20,
      async read(text) {
        const given = text.startsWith('{') ? nativeJson(text) : {};
        const _meta = { [META.version]: MODERN_VERSION, [META.capabilities]: {} };
        const params = {
          name: 'listReminders',
          uri: text,
          taskId: text,
          cursor: text,
          requestState: text,
          ...given,
          _meta,
        };
        const answers = [];
        for (const [method, key] of [
          ['tools/call', 'name'],
          ['resources/read', 'uri'],
          ['tasks/get', 'taskId'],
          ['tools/list'],
        ]) {
          const name = `=?base64?${Buffer.from(typeof params[key] === 'string' ? params[key] : '').toString('base64')}?=`;
          const headers = { 'mcp-protocol-version': MODERN_VERSION, 'mcp-method': method, 'mcp-name': name };
          answers.push(await send('/mcp', JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }), headers));
        }
        return answers;
      },
      check: (_text, answers) => assert(answers.every(({ text }) => JSON.parse(text).id === 1)),
    },
    {
      name: "a server's messages",
      pieces: JSON_PIECES,
      samples: FROM_SERVER,
      longest: 2 ** 15,
      // The server sends it six times.
      microseconds: 60,
      read: (text) => send('/api/tools/s__say/call', JSON.stringify({ arguments: { text } })),
      check: (_text, { status }) => assert([200, 502].includes(status)),
    },
    {
      name: 'cursors, ids and times in an address',
      pieces: ['1', '-', '.', '_', 'z', '%', '%00', '%ED%A0%80', '%2F', '2030-01-31', 'T09:00:00Z', '1e99', 'mcp:'],
      longest: 16_000,
      microseconds: 20,
      read: (text) => Promise.all(QUERIES.map((start) => send(start + text))),
      check: (_text, answers) => assert(answers.every(({ status }) => [200, 400, 404].includes(status))),
    },
    {
      name: "a reminder's time",
      pieces: ['2030', '-', '02', '30', '99', 'T', ':', '.', 'Z', '+'],
      samples: fc
        .tuple(fc.nat(13), fc.nat(32), fc.nat(25), fc.constantFrom('Z', '+01:00', '-23:59', '+25:00', ''))
        .map((parts) => parts.map((part) => (typeof part === 'number' ? String(part).padStart(2, '0') : part)))
        .map(([month, day, hour, zone]) => `${new Date().getFullYear() + 2}-${month}-${day}T${hour}:30${zone}`),
      longest: 2 ** 20,
      async read(dueAt) {
        const call = async (name, args) =>
          JSON.parse((await send(`/api/tools/${name}/call`, JSON.stringify({ arguments: args }))).text);
        const result = await call('createReminder', { message: 'a', dueAt });
        if (!result.isError) await call('cancelReminder', { id: result.structuredContent.id });
        return result;
      },
      check(dueAt, { isError, content, structuredContent }) {
        if (isError) assert.match(content[0].text, /^dueAt |ten years/);
        else assert.equal(structuredContent.dueAt, new Date(dueAt).toISOString());
      },
    },
    {
      name: 'a whole config',
      runs: [
        { head: '{"mcpServers":{', unit: '"a####":{"command":"a"},\n', tail: '}}' },
        { head: '{"mcpServers":{', unit: '"a####":1,\n', tail: '}}' },
      ],
      pieces: [
        '{"mcpServers":{"a":{"command":"',
        '{"mcpServers":{',
        '"a":{},',
        '"a":1,',
        '"}}}',
        '}}',
        '${',
        '${A}',
        "'",
        '\\"',
        ' ',
      ],
      samples: CONFIGS,
      longest: 2 ** 18,
      microseconds: 20,
      read(text) {
        writeFileSync(join(data, 'config.json'), text);
        return loadConfig(join(data, 'config.json'), { env: {}, cwd: data });
      },
      refuses: (error) => error instanceof ConfigError,
    },
  ];
  return {
    targets,
    close: () =>
      gateway
        .close()
        .then(server.close)
        .then(() => rmSync(data, { recursive: true })),
  };
}
