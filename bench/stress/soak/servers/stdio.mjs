// Usage: stdio.mjs FAULT_FILE user|shared. It uses no SDK, because one is started for many a user.
import { createInterface } from 'node:readline';
import { CAPABILITIES, onListChange, Tools } from './tools.mjs';

const [faultFile, session] = process.argv.slice(2);
const tools = new Tools({ faultFile, isPrivate: session === 'user' });
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

const METHODS = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: CAPABILITIES,
    serverInfo: { name: 'stdio', version: '1.0.0' },
  }),
  'tools/list': () => tools.list(),
  'tools/call': (params) => tools.call(params, { notify: send, notifyLater: send }),
};

onListChange(() => send({ method: 'notifications/tools/list_changed' }));
createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) send({ id, result: (await METHODS[method]?.(params)) ?? {} });
});
