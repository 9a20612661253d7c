import { headersOf } from './stage.mjs';

/** `count` servers, which are one process under different paths. */
export function serversAt(upstream, count) {
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [`s${at}`, { url: `${upstream.url}/${at}` }]));
}

export async function api(toolbay, user, method, body) {
  const response = await fetch(`${toolbay.origin}/api/tools`, {
    method,
    headers: await headersOf(user),
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** The tools' names, once all `total` of them are there. */
export async function toolNames(toolbay, total) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; ) {
    const { tools } = await api(toolbay, 'bench', 'GET');
    if (tools.length === total) return tools.map(({ name }) => name);
  }
  throw new Error(`The catalog never had ${total} tools.`);
}

export function switchOff(toolbay, user, names) {
  return api(toolbay, user, 'PATCH', { enabled: Object.fromEntries(names.map((name) => [name, false])) });
}

/** Runs `work` for 0 to `count` - 1, some at a time. */
export async function forEachOf(count, work) {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}
