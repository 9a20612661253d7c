import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { signToken } from 'toolbay';
import { alternate, CONCURRENCY, callsPerSecond, compare, echo } from '../rounds.mjs';
import { SECRET } from '../stage.mjs';

const SHARED_WITHIN_MS = 60_000;

const pageFor = (gateway, token) => `<!doctype html><script type="module">
  import { connectPage, createTool } from '${gateway}/elements/page.js';
  const inputSchema = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
  const echo = createTool({ name: 'echo', description: 'Says it back.', inputSchema, handler: ({ text }) => text });
  connectPage({ gateway: '${gateway}', token: '${token}', tools: [echo] });
</script>`;

/** A call into a page in Chromium, on another origin, against a call to a server over HTTP, through one gateway. */
export async function page(stage) {
  let html;
  const site = createServer((_request, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(html));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  stage.onClose(() => site.close());
  const { port } = site.address();
  const origin = `http://127.0.0.1:${port}`;
  const toolbay = await stage.toolbay({ mcpServers: { up: { url: (await stage.upstream()).url } }, origins: [origin] });
  html = pageFor(toolbay.origin, await signToken({ secret: SECRET, user: 'bench', scopes: ['read', 'publish'] }));
  stage.browser(origin);

  const client = await stage.client(toolbay);
  const inPage = `webmcp_127_0_0_1_${port}_echo`;
  const deadline = Date.now() + SHARED_WITHIN_MS;
  while (!(await client.call('tools/list', {})).tools.some(({ name }) => name === inPage)) {
    if (Date.now() > deadline) throw new Error('The page did not share its tool.');
    await sleep(100);
  }
  const inTurn = (measure) => alternate({ page: measure(inPage), server: measure('up__echo') });
  const p50 = await inTurn((name) => async () => (await echo(client, name, { seconds: 1 })).p50);
  const busy = await inTurn((name) => async () => 1000 / (await callsPerSecond(client, name)()));
  const against = (work, figures) => compare(work, 'ms', figures.page, 'remote server', figures.server, { atMost: 3 });
  return [
    against('One call into a page, p50', p50),
    against(`Time per call into a page, ${CONCURRENCY} at once`, busy),
  ];
}
