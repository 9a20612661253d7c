// A server that misbehaves on request, over stdio, Streamable HTTP or HTTP+SSE. It has no SDK, so it starts quickly.
// Usage: unsteady-server.mjs <name> <stdio|http|sse> <folder> [port]
// It notes what happens in <folder>/<name>.log. While <folder>/<name>.fault exists, it has the fault named there.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, writeSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const [name, transport, folder, port = 0] = process.argv.slice(2);
const note = (what, value) => appendFileSync(join(folder, `${name}.log`), `${JSON.stringify([what, value])}\n`);
const faultFile = join(folder, `${name}.fault`);
const fault = () => (existsSync(faultFile) ? readFileSync(faultFile, 'utf8') : undefined);
const says = (words) => ({ content: [{ type: 'text', text: words }] });

const sessions = new Map();
let unknownSessionStatus = 404;

function die() {
  writeSync(2, `\u001b[31mFatal: the key ${process.env.API_KEY} was not accepted\u001b[0m\n`);
  process.exit(3);
}

const TOOLS = {
  async echo({ word, ms }) {
    if (ms) await sleep(ms);
    return says(`${name} heard ${word}`);
  },
  die,
  forget({ status }) {
    sessions.clear();
    unknownSessionStatus = status;
    return says('forgotten');
  },
  hang: () => new Promise(() => {}),
  pid: () => says(String(process.pid)),
  env: () => says(JSON.stringify(process.env)),
  text: ({ length }) => says('x'.repeat(length)),
  nest: ({ depth }) => ({ content: [], deep: JSON.parse('['.repeat(depth) + ']'.repeat(depth)) }),
  /** Answers once <folder>/<word> exists. */
  async hold({ word }) {
    while (!existsSync(join(folder, word))) await sleep(20);
    return says(word);
  },
  async work({ steps, ms }, progress) {
    for (let step = 1; step <= steps; step++) {
      progress(step);
      await sleep(ms);
    }
    return says('done');
  },
  /** Starts a process that ignores SIGTERM. */
  async spawn({ detached }) {
    const script = "process.on('SIGTERM', () => {}); console.log('up'); setTimeout(() => {}, 120_000)";
    const child = spawn(process.execPath, ['-e', script], { detached, stdio: ['ignore', 'pipe', 'ignore'] });
    await new Promise((resolve) => child.stdout.once('data', resolve));
    return says(String(child.pid));
  },
  /** Makes this process outlive both the end of its input and SIGTERM. */
  cling() {
    process.on('SIGTERM', () => {});
    setTimeout(() => {}, 120_000);
    return says(String(process.pid));
  },
};

async function handle({ id, method, params }, send) {
  if (method === 'notifications/cancelled') note('cancelled', params.requestId);
  if (id === undefined || method === undefined) return;
  if (method === 'initialize') {
    note('initialize', process.pid);
    const serverInfo = { name, version: '1' };
    const protocolVersion = transport === 'sse' ? '2024-11-05' : '2025-11-25';
    return send({ id, result: { protocolVersion, capabilities: { tools: {} }, serverInfo } });
  }
  if (method === 'tools/list') {
    const tools = Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: 'object' } }));
    return send({ id, result: { tools } });
  }
  if (method !== 'tools/call') return send({ id, error: { code: -32601, message: 'Method not found' } });
  note('call', params.arguments.word ?? params.name);
  const { progressToken } = params._meta;
  const report = (progress) => send({ method: 'notifications/progress', params: { progressToken, progress } });
  send({ id, result: await TOOLS[params.name](params.arguments, report) });
}

const encode = (message) => JSON.stringify({ jsonrpc: '2.0', ...message });

function serveStdio() {
  if (fault() === 'refuse') die();
  const flood = () => process.stdout.write('{ garbage\n'.repeat(5000), () => setImmediate(flood));
  if (fault() === 'garbage') flood();
  const lines = createInterface({ input: process.stdin });
  lines.on('line', (line) => fault() || handle(JSON.parse(line), (message) => console.log(encode(message))));
}

function serveHttp() {
  const openStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });
  const server = createServer(async (request, response) => {
    if (fault() === 'hang') return;
    if (fault() === 'garbage') return response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Hello</h1>');
    if (transport === 'sse' && request.method === 'GET') {
      const id = randomUUID();
      sessions.set(id, openStream(response));
      return response.write(`event: endpoint\ndata: ?${id}\n\n`);
    }
    if (request.method !== 'POST') return response.writeHead(405).end();
    const message = JSON.parse(await text(request).catch(() => '{}'));
    let id = transport === 'sse' ? request.url.split('?')[1] : request.headers['mcp-session-id'];
    if (transport === 'http' && message.method === 'initialize') {
      id = randomUUID();
      sessions.set(id, undefined);
      response.setHeader('mcp-session-id', id);
    }
    if (!sessions.has(id)) return response.writeHead(unknownSessionStatus).end('No transport found for sessionId');
    const stream = sessions.get(id) ?? (message.id === undefined ? undefined : openStream(response));
    if (stream !== response) response.writeHead(202).end();
    await handle(message, (sent) => stream.write(`data: ${encode(sent)}\n\n`));
    if (stream === response) response.end();
  });
  server.keepAliveTimeout = 0;
  server.listen(Number(port), '127.0.0.1', () => console.log(server.address().port));
  // It never outlives the test that started it.
  process.stdin.on('end', () => process.exit()).resume();
}

note('start', process.pid);
if (transport === 'stdio') serveStdio();
else serveHttp();
