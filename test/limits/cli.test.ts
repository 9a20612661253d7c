// The waits and sizes of `toolbay stdio`, and of the gateway that it starts.
import { Readable, Writable } from 'node:stream';
import { afterAll, describe, onTestFinished, vi } from 'vitest';
import { parseIdleExit } from '../../gateway/cli/command.js';
import { GatewayLink } from '../../gateway/cli/relay/gateway-link.js';
import { announce } from '../../gateway/cli/running/announcement.js';
import { waitUntilUnused } from '../../gateway/cli/running/idle-exit.js';
import { run, usage } from '../../gateway/cli/stdio.js';
import { readLines } from '../../gateway/kernel/line-reader.js';
import { META, MODERN_VERSION } from '../../gateway/protocol/revisions.js';
import { temporaryFolder } from '../faults/unsteady.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { MIB, thrownBy, tryBothSides } from './both-sides.js';
import { newGate } from './in-process.js';
import { goToMillisecond, MINUTE, pass, SECOND, skip, tryInTime, until } from './stopped-clock.js';

/** Stands in for the gateway. */
let beforeAnswer = () => {};
const gateway = await listenOnLoopback(async (_, response) => {
  await beforeAnswer();
  response.writeHead(200, { 'content-type': 'application/json' }).end('{"jsonrpc":"2.0","id":1,"result":{}}');
});
afterAll(gateway.close);

/** Runs the command in this process, with one request as all its input. Gives what it writes before it exits. */
async function relay(request) {
  let output = '';
  const stdout = new Writable({
    write(chunk, _, done) {
      output += chunk;
      done();
    },
  });
  const spies = [
    vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([Buffer.from(`${JSON.stringify(request)}\n`)])),
    vi.spyOn(process, 'stdout', 'get').mockReturnValue(stdout),
    vi.spyOn(process, 'once').mockReturnThis(),
    vi.spyOn(process, 'exit').mockReturnValue(undefined),
  ];
  const restore = () => {
    for (const spy of spies.splice(0)) spy.mockRestore();
  };
  onTestFinished(restore);
  await run(['--url', gateway.url]).finally(restore);
  return output;
}

describe('toolbay stdio', () => {
  tryInTime([
    [
      "a request's wait for the gateway",
      15 * SECOND,
      async (n) => {
        beforeAnswer = () => {};
        const backAt = Date.now() + n;
        const link = new GatewayLink(async () =>
          Date.now() >= backAt ? { url: new URL(gateway.url), headers: {} } : undefined,
        );
        const signal = new AbortController().signal;
        const failure = thrownBy(() => link.send({ method: 'POST', headers: {}, body: '{}', signal }));
        await pass(MINUTE);
        return failure;
      },
      'Cannot reach the gateway',
    ],
    [
      'its wait for answers once input has ended',
      10 * SECOND,
      async (n) => {
        const gate = newGate();
        beforeAnswer = gate.wait;
        const _meta = { [META.version]: MODERN_VERSION, [META.capabilities]: {} };
        const output = relay({ jsonrpc: '2.0', id: 1, method: 'tools/list', params: { _meta } });
        await until(() => gate.arrivals);
        await goToMillisecond(n);
        gate.open();
        return (await output).includes('"result"') ? undefined : 'no answer';
      },
      'no answer',
    ],
  ]);
  tryBothSides([
    [
      'a line',
      256 * MIB,
      async (n) => {
        const piece = Buffer.alloc(MIB, 'x');
        function* pieces() {
          for (let left = n; left > 0; left -= MIB) yield piece.subarray(0, left);
        }
        for await (const line of readLines(Readable.from(pieces()))) return line?.length === n ? undefined : 'too long';
      },
      'too long',
    ],
  ]);
});

describe('a gateway on demand', () =>
  tryInTime([
    [
      'its time with no use',
      MINUTE,
      async (n) => {
        const data = temporaryFolder();
        announce(data, { url: gateway.url, pid: process.pid, onDemand: true });
        const [, byDefault] = /--idle-exit.*Default: (\w+)/.exec(usage);
        const usedAt = Date.now();
        let reason: string | undefined;
        void waitUntilUnused(data, () => Date.now() - usedAt, parseIdleExit(byDefault)).then((why) => {
          reason = why;
        });
        // It looks every 250 ms, so this makes it look in the right one.
        skip(n - 1 - 250);
        await pass(250);
        return reason;
      },
      'nothing uses it',
    ],
  ]));
