// The ways of calling a tool. Each resolves to `{ call(name, args), list(), close() }`, and a call to its text.
import { LOG_LEVEL_META_KEY } from '@modelcontextprotocol/client';
import { OFFICIAL_CLIENTS } from '../official-clients.mjs';

async function overMcp(visitor, year) {
  const { gateway, fetch, mark, tally } = visitor;
  const reconnectionOptions = { maxRetries: 0 };
  const { sdk, transport, callTool } = await OFFICIAL_CLIENTS[year](gateway.url, { fetch, reconnectionOptions }, mark);
  sdk.fallbackNotificationHandler = async ({ method }) => {
    if (method === 'notifications/message') tally.count('log lines');
    if (method === 'notifications/tools/list_changed') tally.count('notices of a changed list');
  };
  if (year === 2026) await sdk.listen({ toolsListChanged: true });
  const _meta = year === 2026 ? { [LOG_LEVEL_META_KEY]: 'info' } : {};
  return {
    async call(name, args, signal) {
      const onprogress = () => tally.count('progress reports');
      return (await callTool({ name, arguments: args, _meta }, { onprogress, signal })).content[0].text;
    },
    list: async () => (await sdk.listTools()).tools.map(({ name }) => name),
    async close() {
      await transport.terminateSession?.();
      await sdk.close();
    },
  };
}

async function overRest(visitor) {
  return {
    async call(name, args, signal) {
      const headers = { accept: Math.random() < 0.5 ? 'text/event-stream' : 'application/json' };
      const init = { method: 'POST', headers, body: JSON.stringify({ arguments: args }), signal };
      const response = await visitor.fetch(`${visitor.gateway.origin}/api/tools/${name}/call`, init);
      const text = await response.text();
      const answer = JSON.parse(/event: (?:result|error)\ndata: (.*)/.exec(text)?.[1] ?? text);
      return answer.detail ?? answer.content[0].text;
    },
    list: async () =>
      (await visitor.api('GET', '/api/tools?enabled=true&include=schema')).tools.map(({ name }) => name),
    close() {},
  };
}

export const CALLERS = {
  'visits by a 2025 client': (visitor) => overMcp(visitor, 2025),
  'visits by a 2026 client': (visitor) => overMcp(visitor, 2026),
  'visits over REST': overRest,
};
