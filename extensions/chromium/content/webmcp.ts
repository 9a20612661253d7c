// Injected into the page's own world, where a polyfill's tools live, and only if the page has WebMCP.
import { type Tool, watchWebMcp } from 'toolbay/page';
import { TOOLS_CHANGED, WEBMCP_HOST, type WebMcpHost } from '../messages.js';

const failure = (text: string): object => ({ content: [{ type: 'text', text }], isError: true });

function createHost(): WebMcpHost {
  const running = new Map<string, AbortController>();
  let tools: Tool[] | undefined;
  let isMalformed = false;
  const firstRead = watchWebMcp(new AbortController().signal, (found, error) => {
    if (tools) document.dispatchEvent(new Event(TOOLS_CHANGED));
    tools = found;
    isMalformed = error !== undefined;
  });
  return {
    // A schema with a cycle has no JSON.
    list: () => firstRead.then(() => JSON.stringify(isMalformed ? null : (tools ?? []))).catch(() => 'null'),
    async run(id, name, args) {
      const controller = new AbortController();
      const { signal } = controller;
      const ended = new AbortController();
      running.set(id, controller);
      // A page in the back/forward cache would never answer.
      const left = new Promise((resolve) => {
        const why = 'The tab left the page before the tool answered. It may have run.';
        addEventListener('pagehide', () => resolve(failure(why)), { signal: ended.signal });
      });
      try {
        await firstRead;
        const run = tools
          ?.find((tool) => tool.name === name)
          ?.run(JSON.parse(args), { user: '', signal, progress() {} });
        return JSON.stringify(await Promise.race([run ?? failure(`This page no longer has the tool ${name}.`), left]));
      } finally {
        running.delete(id);
        ended.abort();
      }
    },
    cancel: (id) => running.get(id)?.abort(),
  };
}

if (!(Symbol.for(WEBMCP_HOST) in globalThis)) Reflect.set(globalThis, Symbol.for(WEBMCP_HOST), createHost());
