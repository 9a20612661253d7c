// A small stdio server that has a child of its own, which outlives it unless someone ends the whole tree.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const child = process.argv.includes('--child') && spawn('sleep', ['120'], { stdio: 'ignore' });
if (child) child.unref();
const says = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

const tools = {
  pids: () => says([process.pid, child?.pid].filter(Boolean)),
  /** Notes each run in the file `started`, and answers once the file `go` is there. */
  async hold() {
    appendFileSync('started', 'x');
    while (!existsSync('go')) await sleep(20);
    return says('done');
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'family', version: '1' },
  }),
  'tools/list': () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) }),
  'tools/call': ({ name }) => tools[name](),
};

createInterface({ input: process.stdin })
  .on('close', () => process.exit())
  .on('line', async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const reply = methods[method]
      ? { result: await methods[method](params) }
      : { error: { code: -32601, message: 'Method not found' } };
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });
