import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { signToken } from 'toolbay';
import { compare } from '../rounds.mjs';
import { SECRET } from '../stage.mjs';

const DONE_WITHIN_MS = 180_000;

/** Runs in the page. Each list has a figure for each round. */
async function measure(gateway, token) {
  const [{ createHost }, kit, { createLocalStore }] = await Promise.all(
    ['agent', 'page', 'local-store'].map((name) => import(`${gateway}/elements/${name}.js`)),
  );
  const tools = Object.values(kit).filter((exported) => exported.run);
  const local = { store: createLocalStore({ tools: [] }) };

  /** From no host to the model's first request: the page's server, the handshakes, the switches and the tool list. */
  async function start(options) {
    const began = performance.now();
    let took;
    const modelFunction = (request) => {
      took = performance.now() - began;
      if (request.tools.length < 10) throw new Error('The tools were not offered.');
      return { choices: [{ message: { content: 'Ready.' } }] };
    };
    const host = createHost({ ...options, tools, modelFunction });
    const { error } = await host.createAgent().send('Hello');
    if (error) throw new Error(error.message);
    await host.close();
    return took;
  }

  /** The whole path: the switch, the ask rule, JSON-RPC both ways, the check of the arguments, and the trace. */
  async function call(options, count) {
    const host = createHost({ ...options, tools });
    await host.listTools();
    const began = performance.now();
    for (let n = 0; n < count; n++) {
      const { content } = await host.callTool('calculator', { expression: `${n} + 1` });
      if (content[0].text !== String(n + 1)) throw new Error(content[0].text);
    }
    const took = (performance.now() - began) / count;
    await host.close();
    return took;
  }

  async function rounds(count, work) {
    const figures = [];
    while (figures.length < count) figures.push(await work());
    return figures;
  }

  return {
    first: [await start(local)],
    start: await rounds(15, () => start(local)),
    call: await rounds(5, () => call(local, 2000)),
    startWithGateway: await rounds(15, () => start({ gateway, token })),
    callWithGateway: await rounds(5, () => call({ gateway, token }, 30)),
  };
}

/** The in-page host in Chromium, against fixed limits. */
export async function agent(stage) {
  let html;
  const site = createServer(async (request, response) => {
    if (request.method === 'POST') site.emit('figures', await json(request));
    response.writeHead(200, { 'content-type': 'text/html' }).end(html);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  stage.onClose(() => site.close());
  const origin = `http://127.0.0.1:${site.address().port}`;
  const toolbay = await stage.toolbay({ origins: [origin] });
  const token = await signToken({ secret: SECRET, user: 'bench', scopes: ['read', 'call'] });
  html = `<!doctype html><script type="module">
    const figures = await (${measure})('${toolbay.origin}', '${token}').catch((error) => ({ error: error.message }));
    fetch('/', { method: 'POST', body: JSON.stringify(figures) });
  </script>`;
  stage.browser(origin);

  const [figures] = await once(site, 'figures', { signal: AbortSignal.timeout(DONE_WITHIN_MS) });
  if (figures.error) throw new Error(figures.error);
  const against = (work, ours, limit, target) =>
    compare(
      work,
      'ms',
      ours,
      'limit',
      ours.map(() => limit),
      target,
    );
  return [
    against('An agent starts', figures.start, 20, { atMost: 1 }),
    against('An in-memory call', figures.call, 0.2, { atMost: 1 }),
    against("A page's first agent starts", figures.first, 20),
    against('An agent starts and connects to a gateway', figures.startWithGateway, 20),
    against('An in-memory call, with its switch read from a gateway', figures.callWithGateway, 0.2),
  ];
}
