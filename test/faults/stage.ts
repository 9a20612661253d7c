import { expect, onTestFinished } from 'vitest';
import { signToken } from '../../gateway/index.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { startScripted, tool } from '../support/servers/scripted.js';

export const SIGNED_IN = { auth: { secret: SECRET } };

/** The REST API as one user sees it. `fetch` is the global one, or an app's own. */
export function restClient(url, token, fetch = globalThis.fetch) {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const send = (path, init = {}) => fetch(url + path, { ...init, headers: { ...headers, ...init.headers } });
  const post = (path, body, init) => send(path, { method: 'POST', body: JSON.stringify(body), ...init });
  const client = {
    token,
    send,
    post,
    catalog: async () => (await send('/api/tools')).json(),
    group: async (name) => (await send(`/api/groups/mcp:${name}`)).json(),
    /** The status, with a result's first text or a problem's fields. */
    async call(name, args = {}, init = {}) {
      const response = await post(`/api/tools/${name}/call`, { arguments: args }, init);
      const body = await response.json();
      return { ...body, status: response.status, text: body.content?.[0]?.text };
    },
    async ready(...names) {
      for (const name of names) await expect.poll(async () => (await client.group(name)).status).toBe('ready');
    },
    /** Opens an MCP session of the earlier kind. */
    async initialize() {
      const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
      const response = await post('/mcp', { jsonrpc: '2.0', id: 1, method: 'initialize', params });
      const headers = { 'mcp-session-id': response.headers.get('mcp-session-id') };
      return {
        status: response.status,
        body: await response.text(),
        ping: async () => (await post('/mcp', { jsonrpc: '2.0', id: 2, method: 'ping' }, { headers })).status,
        listen: () => client.listen('/mcp', headers),
      };
    },
    /** Opens a stream that lasts until `close`, or the end of the test. */
    async listen(path, headers = {}) {
      const leaving = new AbortController();
      onTestFinished(() => leaving.abort());
      const response = await send(path, {
        headers: { accept: 'text/event-stream', ...headers },
        signal: leaving.signal,
      });
      const stream = { status: response.status, text: '', hasEnded: false, close: () => leaving.abort() };
      const keep = new WritableStream({
        write(text) {
          stream.text += text;
        },
      });
      void response.body
        .pipeThrough(new TextDecoderStream())
        .pipeTo(keep)
        .catch(() => {})
        .then(() => Object.assign(stream, { hasEnded: true }));
      return stream;
    },
  };
  return client;
}

/** A gateway that lasts as long as the test, with its local user's client. `as` gives a signed-in user's. */
export async function stage(options) {
  const gateway = await startGateway(options);
  onTestFinished(() => gateway.close());
  const scopes = ['read', 'switch', 'call', 'manage'];
  const as = async (user) => restClient(gateway.url, await signToken({ secret: SECRET, user, scopes }));
  return { ...gateway, ...restClient(gateway.url), as };
}

/** A scripted server with one tool, `work`, that lasts as long as the test. */
export async function scripted(script = {}) {
  const server = await startScripted({ tools: [tool('work')], ...script });
  onTestFinished(() => server.close());
  return server;
}
