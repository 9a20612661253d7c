import { expect, test } from 'vitest';
import { RawClient } from '../fidelity/raw-client.js';
import { SIGNED_IN, scripted, stage } from './stage.js';
import { API_KEY, entriesOf, isRunning, startUnsteady, TRANSPORTS } from './unsteady.js';

/** Longer than a test may take, so a test that waited for the faulty server would fail. */
const FOR_EVER = 600_000;
const NINE = Array.from({ length: 9 }, (_, index) => `well${index}`);

async function oneOfTen(faulty, limits) {
  const others = await Promise.all(NINE.map(async (name) => [name, { url: (await scripted()).url }]));
  const gateway = await stage({ mcpServers: { faulty: faulty.config, ...Object.fromEntries(others) }, limits });
  async function expectNineToWork() {
    await gateway.ready(...NINE);
    const client = await RawClient.connect(gateway.mcpUrl);
    expect(await client.names()).toEqual(expect.arrayContaining(NINE.map((name) => `${name}__work`)));
    for (const name of NINE) expect((await client.call(`${name}__work`)).content[0].text).toBe('work');
    client.close();
  }
  return { ...gateway, expectNineToWork };
}

test.each([
  ['stdio', 'hang', 'connecting', undefined],
  ['http', 'hang', 'connecting', undefined],
  ['sse', 'hang', 'connecting', undefined],
  ['stdio', 'garbage', 'connecting', undefined],
  ['http', 'garbage', 'error', "The server's answer is not MCP. Check its URL."],
  ['sse', 'garbage', 'error', "The server's answer is not MCP. Check its URL."],
  ['stdio', 'refuse', 'error', 'The command exited with code 3. Its last output:\nFatal: the key *** was not accepted'],
  ['http', 'refuse', 'error', 'The server refused the connection. Check that it is running.'],
  ['sse', 'refuse', 'error', 'The server refused the connection. Check that it is running.'],
])('nine servers list and answer beside one over %s whose fault is "%s"', async (transport, fault, status, error) => {
  const faulty = await startUnsteady('faulty', transport);
  await faulty.setFault(fault);
  const gateway = await oneOfTen(faulty, { connectTimeoutMs: FOR_EVER, firstListWaitMs: 50 });
  await gateway.expectNineToWork();
  await expect.poll(() => gateway.group('faulty')).toMatchObject({ status, ...(error && { error }) });
  expect(JSON.stringify(gateway.logs)).not.toContain(API_KEY);
});

test.each(TRANSPORTS)(
  'a server over %s that dies in a call fails that call once, and comes back',
  async (transport) => {
    const faulty = await startUnsteady('faulty', transport);
    const gateway = await oneOfTen(faulty);
    await gateway.ready('faulty');
    const failed = await gateway.call('faulty__die');
    expect(failed).toMatchObject({
      status: 502,
      detail: expect.stringMatching(/^faulty: The (command exited|server closed)/),
    });
    expect(JSON.stringify([failed, gateway.logs])).not.toContain(API_KEY);
    await gateway.expectNineToWork();
    await expect.poll(() => gateway.logs).toContainEqual(expect.objectContaining({ level: 'warn', server: 'faulty' }));
    await faulty.kill();
    await faulty.heal();
    await gateway.ready('faulty');
    await expect.poll(() => gateway.call('faulty__echo', { word: 'hi' })).toMatchObject({ text: 'faulty heard hi' });
    expect(faulty.noted('call').filter((word) => word === 'die')).toHaveLength(1);
  },
);

test("a shared command's last output goes to the log, and to no user whom it may not be about", async () => {
  const server = await startUnsteady('a', 'stdio');
  const gateway = await stage({ ...SIGNED_IN, mcpServers: { a: { ...server.config, session: 'shared' } } });
  const [ada, bob] = await Promise.all(['ada', 'bob'].map(gateway.as));
  const output = 'Fatal: the key *** was not accepted';
  const withheld = "The command exited with code 3. Its last output is in the gateway's log.";
  await bob.ready('a');
  const events = await bob.listen('/api/events');
  expect((await ada.call('a__die')).detail).toContain(output);
  await expect.poll(() => events.text).toContain(withheld);
  expect(events.text).not.toContain('Fatal');
  expect(gateway.logs).toContainEqual(expect.objectContaining({ server: 'a', output }));

  expect((await ada.call('a__pid')).status).toBe(200);
  expect((await bob.call('a__die')).detail).toBe(`a: ${withheld}`);
});

test('a call does not wait for the first list of another server', async () => {
  const faulty = await startUnsteady('faulty', 'http');
  await faulty.setFault('hang');
  const gateway = await oneOfTen(faulty, { connectTimeoutMs: FOR_EVER, firstListWaitMs: FOR_EVER });
  expect(await gateway.call('well0__work')).toMatchObject({ text: 'work' });
});

test('a server that never answers, or whose command is missing, shows why', async () => {
  const servers = await Promise.all(TRANSPORTS.map((transport) => startUnsteady(transport, transport)));
  for (const server of servers) await server.setFault('hang');
  const mcpServers = { ...entriesOf(servers), missing: { command: 'toolbay-no-such-command' } };
  const gateway = await stage({ mcpServers, limits: { connectTimeoutMs: 300 } });
  for (const name of TRANSPORTS) {
    await expect.poll(() => gateway.group(name)).toMatchObject({ error: 'The server gave no answer for 300 ms.' });
  }
  expect((await gateway.group('missing')).error).toContain('"toolbay-no-such-command" was not found');
});

test('a server that refuses a key, and repeats it, shows as unauthorized without the key', async () => {
  const server = await scripted({
    intercept(request, response) {
      const error = { code: -32000, message: `${request.headers.authorization} is wrong at ${request.url}` };
      response.writeHead(401).end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
      return true;
    },
  });
  const headers = { Authorization: `Bearer ${API_KEY}` };
  const gateway = await stage({ mcpServers: { a: { url: `${server.url}?key=hush%2Fhush`, headers } } });
  await expect.poll(() => gateway.group('a')).toMatchObject({ status: 'unauthorized' });
  const shown = JSON.stringify([await gateway.catalog(), gateway.logs]);
  expect(shown).toContain('*** is wrong at /mcp?key=***. Check the credentials');
  expect(shown).not.toMatch(/sk-unsteady|hush/);
});

test('a command that hangs is replaced, even while calls keep coming', async () => {
  const server = await startUnsteady('a', 'stdio');
  const mcpServers = { a: { ...server.config, timeoutMs: 500 } };
  const gateway = await stage({ mcpServers, limits: { connectTimeoutMs: 2000 } });
  await gateway.ready('a');
  const stuck = server.noted('start').at(-1);
  server.signal('SIGSTOP');
  let answer: string | undefined;
  const keepCalling = async (offset) => {
    await new Promise((resolve) => setTimeout(resolve, offset));
    while (!answer) answer = (await gateway.call('a__pid')).text ?? answer;
  };
  await Promise.all([0, 170, 340].map(keepCalling));
  expect(Number(answer)).not.toBe(stuck);
  await expect.poll(() => isRunning(stuck)).toBe(false);
});

test('a server that floods the gateway with requests does not get a connection for each', async () => {
  let isFlooding = false;
  let answers = 0;
  const server = await scripted({
    // It never accepts an answer, so each would hold its connection.
    intercept: (request) => isFlooding && Number(request.headers['content-length']) < 60 && ++answers > 0,
    on: {
      'tools/call'(_, { ask }) {
        isFlooding = true;
        for (let count = 0; count < 2000; count++) void ask('ping');
        return { content: [] };
      },
    },
  });
  const gateway = await stage({ mcpServers: { a: { url: server.url } } });
  expect((await gateway.call('a__work')).status).toBe(200);
  await expect.poll(() => answers).toBeGreaterThanOrEqual(200);
  await gateway.close();
  expect(answers).toBeLessThan(210);
});
