import { expect, onTestFinished } from 'vitest';
import { startScripted, tool } from '../support/servers/scripted.js';

export const described = (name, description, more = {}) => tool(name, { description, ...more });

/** A server whose list a test replaces. */
export async function changingServer(tools) {
  const script = { tools };
  const server = await startScripted(script);
  onTestFinished(server.close);
  let lists = 0;
  return {
    ...server,
    /** Changes the list and tells nobody. */
    replace(next) {
      script.tools = next;
    },
    /** Resolves once each of these callers' gateways offers the new list, which a field that is not watched tells. */
    async change(next, ...callers) {
      const list = ++lists;
      script.tools = next.map((each) => ({ ...each, _meta: { list } }));
      await expect.poll(() => server.listeners()).toBeGreaterThanOrEqual(callers.length);
      server.broadcast({ method: 'notifications/tools/list_changed' });
      for (const api of callers)
        await expect.poll(async () => (await api.get(`/api/tools/docs__${next[0].name}`)).body._meta).toEqual({ list });
    },
  };
}

/** By name, such as `{ docs__search: 'changed, held' }`. */
export async function marksOf(api) {
  const marked = (await api.catalog()).tools.filter(({ change }) => change);
  return Object.fromEntries(marked.map(({ name, change, held }) => [name, held ? `${change}, held` : change]));
}

export async function accept(api, { group = '', ...more } = {}) {
  const { changes } = (await api.get(`/api/changes${group && `?group=${group}`}`)).body;
  const tools = Object.fromEntries(changes.map(({ name, fingerprint }) => [name, fingerprint]));
  return api.send('POST', '/api/changes/accept', { tools, ...more });
}
