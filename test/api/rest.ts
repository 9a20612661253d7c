import { createParser } from 'eventsource-parser';
import { onTestFinished } from 'vitest';
import { createTool, signToken } from '../../gateway/index.js';
import { RawClient } from '../fidelity/raw-client.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { startScripted, tool } from '../support/servers/scripted.js';

export const EVERY_SCOPE = ['read', 'switch', 'call', 'approve', 'publish', 'extension', 'manage'];

/** A gateway that goes when the test ends. */
export async function gatewayWith(options = {}) {
  const gateway = await startGateway({ ...options, limits: { firstListWaitMs: 30_000, ...options.limits } });
  onTestFinished(gateway.close);
  return gateway;
}

export const hostedWith = (options = {}) => gatewayWith({ auth: { secret: SECRET }, ...options });

/** A server with tools of these names, which goes when the test ends. */
export async function serverWith(names, script = {}) {
  const server = await startScripted({ tools: names.map((name) => tool(name)), ...script });
  onTestFinished(server.close);
  return server;
}

export const builtin = (name, more = {}) => createTool({ name, description: name, handler: () => name, ...more });

/** One caller of the REST API, with no client library in between. */
export function rest(url, own = {}) {
  async function send(method, path, body?, headers = {}) {
    const response = await fetch(`${url}${path}`, {
      method,
      headers: { ...own, ...headers },
      body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json') && text;
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  const catalog = async (query = '') => (await send('GET', `/api/tools${query}`)).body;
  return {
    headers: own,
    send,
    catalog,
    get: (path, headers?) => send('GET', path, undefined, headers),
    on: async (query?) => (await catalog(query)).tools.filter(({ enabled }) => enabled).map(({ name }) => name),
    set: (enabled) => send('PATCH', '/api/tools', { enabled }),
    setGroup: (id, body) => send('PATCH', `/api/groups/${encodeURIComponent(id)}`, body),
    call: (name, args = {}, query = '') => send('POST', `/api/tools/${name}/call${query}`, { arguments: args }),
    /** Opens an event stream and collects what comes. */
    async stream(path = '/api/events', init = {}) {
      const abort = new AbortController();
      onTestFinished(() => abort.abort());
      const response = await fetch(`${url}${path}`, {
        ...init,
        headers: { ...own, accept: 'text/event-stream', ...init.headers },
        signal: abort.signal,
      });
      const events = [];
      const parser = createParser({ onEvent: ({ event, data }) => events.push({ event, data: JSON.parse(data) }) });
      const ended = (async () => {
        for await (const text of response.body.pipeThrough(new TextDecoderStream())) parser.feed(text);
      })().catch(() => {});
      const named = (name) => events.filter(({ event }) => event === name).map(({ data }) => data);
      return { status: response.status, events, named, ended, close: () => abort.abort() };
    },
    async mcp(query = '') {
      const client = await RawClient.connect(`${url}/mcp${query}`, { token: own.authorization?.slice(7) });
      onTestFinished(() => client.close());
      return client;
    },
  };
}

export const bearer = (url, token) => rest(url, { authorization: `Bearer ${token}` });

export async function signedIn({ url }, user, claims = {}) {
  return bearer(url, await signToken({ secret: SECRET, user, scopes: EVERY_SCOPE, ...claims }));
}
