import { expect } from 'vitest';
import { signedIn } from '../api/rest.js';

export const SHOP = 'https://shop.example';
export const OTHER_SITE = 'https://other.example';

export const pageTool = (name, more = {}) => ({ name, description: name, inputSchema: { type: 'object' }, ...more });
export const text = (value) => ({ content: [{ type: 'text', text: value }] });
export const namesIn = async (api) => (await api.catalog()).tools.map(({ name }) => name);

/** A site's side of the bridge's protocol, with no browser. Its requests go to `via`, and its stream to `gateway`. */
export async function scriptedPage(gateway, { user = 'ada', origin = SHOP, via = gateway } = {}) {
  const headers = { origin };
  const stream = await (await signedIn(gateway, user)).stream('/api/pages', { method: 'POST', headers });
  const api = await signedIn(via, user);
  await expect.poll(() => stream.named('connected')).toHaveLength(1);
  const [{ connection }] = stream.named('connected');
  let taken = 0;
  return {
    connection,
    stream,
    report: (tab, tools, more = {}) =>
      api.send('PUT', `/api/pages/${connection}`, { tab, url: `${origin}/`, focusedAt: 1, tools, ...more }, headers),
    say: (...messages) => api.send('POST', '/api/page-messages', { messages }, headers),
    async nextCall() {
      await expect.poll(() => stream.named('call').length).toBeGreaterThan(taken);
      return stream.named('call')[taken++];
    },
  };
}
