import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RawClient } from '../fidelity/raw-client.js';
import { SIGNED_IN, stage } from './stage.js';
import { isRunning, startUnsteady, TRANSPORTS } from './unsteady.js';

const SEED = Number(process.env.FAULT_SEED ?? 20_260_728);
const ROUNDS = 12;
const CALLS_BETWEEN_FAULTS = 30;
const TIMEOUT_MS = 400;

const FAULTS = {
  async restart(server) {
    await server.kill();
    await server.heal();
  },
  async outage(server) {
    await server.kill();
    await sleep(200);
    await server.heal();
  },
  // Longer than the timeout, so that answers come for calls that have been given up.
  async stall(server) {
    server.signal('SIGSTOP');
    await sleep(TIMEOUT_MS * 1.5);
    server.signal('SIGCONT');
  },
  reconnect: (server, gateway) => gateway.post(`/api/servers/${server.name}/reconnect`),
};

const textOf = ({ result }) => (result?.isError ? undefined : result?.content[0].text);

test.each([
  ['one user', false, SEED],
  ['users with sessions of their own', true, SEED + 1],
])(
  `random kills, stalls and restarts under load give %s no wrong, crossed or doubled answer (seed ${SEED})`,
  async (_, signsIn, seed) => {
    const faulty = await Promise.all(TRANSPORTS.map((transport) => startUnsteady(transport, transport)));
    const steady = await startUnsteady('steady', 'stdio');
    const servers = [...faulty, steady];
    const entries = servers.map(({ name, config, transport }) => [
      name,
      {
        ...config,
        timeoutMs: name === 'steady' ? undefined : TIMEOUT_MS,
        session: transport === 'stdio' ? 'shared' : undefined,
      },
    ]);
    const limits = { callsPerSecond: 1_000_000 };
    const started = await stage({ ...(signsIn && SIGNED_IN), mcpServers: Object.fromEntries(entries), limits });
    const users = signsIn ? [await started.as('ann'), await started.as('bob')] : [started];
    const gateway = { ...started, ...users[0] };
    await gateway.ready(...servers.map(({ name }) => name));

    // Every MCP client numbers its requests from one, so their ids collide. Each insists on exactly one response.
    const revisions = ['2025-03-26', '2025-11-25', '2025-11-25', '2026-07-28', '2026-07-28'];
    const clients = await Promise.all(
      revisions.map((revision, index) =>
        RawClient.connect(gateway.mcpUrl, { revision, token: users[index % users.length].token }),
      ),
    );
    const callers = [
      ...clients.map((client) => (name, args) => client.request('tools/call', { name, arguments: args }).then(textOf)),
      (name, args) => gateway.call(name, args).then(({ text }) => text),
    ];
    const targets = fc.sample(fc.tuple(fc.nat(servers.length - 1), fc.nat(40)), {
      seed,
      numRuns: 997,
      unbiased: true,
    });
    const outcomes = [];
    let sent = 0;
    let isOver = false;
    async function keepCalling(call) {
      while (!isOver) {
        const [index, ms] = targets[sent % targets.length];
        const [server, word] = [servers[index], `word${sent++}`];
        outcomes.push({ server, word, text: await call(`${server.name}__echo`, { word, ms }) });
      }
    }
    async function makeFaults() {
      const fault = fc.tuple(fc.constantFrom(...Object.keys(FAULTS)), fc.nat(faulty.length - 1));
      for (const [kind, index] of fc.sample(fault, { seed, numRuns: ROUNDS, unbiased: true })) {
        await FAULTS[kind](faulty[index], gateway);
        for (const until = outcomes.length + CALLS_BETWEEN_FAULTS; outcomes.length < until && !isOver; )
          await sleep(10);
      }
    }
    const work = [makeFaults(), ...[...callers, ...callers].map(keepCalling)];
    await Promise.race(work).finally(() => {
      isOver = true;
    });
    await Promise.all(work);

    for (const server of servers) {
      const own = outcomes.filter((outcome) => outcome.server === server);
      const answered = own.filter(({ text }) => text !== undefined);
      const ran = server.noted('call');
      const [asked, once] = [new Set(own.map(({ word }) => word)), new Set(ran)];
      expect(answered.filter(({ word, text }) => text !== `${server.name} heard ${word}` || !once.has(word))).toEqual(
        [],
      );
      expect(ran.filter((word) => !asked.has(word))).toEqual([]);
      expect(once.size).toBe(ran.length);
      expect(answered.length).toBeGreaterThan(0);
      if (server === steady) expect(answered).toHaveLength(own.length);
      await expect.poll(() => gateway.call(`${server.name}__pid`)).toMatchObject({ status: 200 });
      await gateway.ready(server.name);
    }
    expect(outcomes.some(({ text }) => text === undefined)).toBe(true);
    expect(gateway.logs.filter(({ level, code }) => level === 'error' && !code?.startsWith('upstream_'))).toEqual([]);
    for (const client of clients) client.close();
    await gateway.close();
    expect([faulty[0], steady].flatMap((server) => server.noted('start')).filter(isRunning)).toEqual([]);
  },
  180_000,
);
