import { alternate, callsPerSecond, compare, echo } from '../rounds.mjs';

/** Small calls to a server over HTTP: how many, how quickly, and in how much memory. */
export async function calls(stage) {
  const upstream = await stage.upstream();
  const [floor, sdk] = [await stage.floor(upstream), await stage.sdkGateway(upstream)];
  const toolbay = await stage.toolbay({ mcpServers: { up: { url: upstream.url } } });
  const memory = new Map([floor, toolbay].map((program) => [program, []]));
  const load = async (program, name, options) => {
    const run = callsPerSecond(await stage.client(program, options), name);
    return () => run().finally(() => options || memory.get(program)?.push(program.residentMiB()));
  };
  const rate = await alternate({
    floor: await load(floor, 'echo'),
    legacy: await load(toolbay, 'up__echo'),
    sdk: await load(sdk, 'echo'),
    modern: await load(toolbay, 'up__echo', { modern: true }),
    modernFloor: await load(floor, 'echo', { modern: true }),
  });
  const alone = async (program, name) => {
    const client = await stage.client(program);
    return async () => (await echo(client, name, { seconds: 1 })).p50;
  };
  const p50 = await alternate({ floor: await alone(floor, 'echo'), toolbay: await alone(toolbay, 'up__echo') });
  const afterRounds = (program) => memory.get(program).slice(1);
  return [
    compare('Calls, 2025 client', '/s', rate.legacy, 'floor', rate.floor, { atLeast: 0.8 }),
    compare('Calls, 2026 client', '/s', rate.modern, 'floor', rate.modernFloor, { atLeast: 0.8 }),
    compare('Calls, 2025 client', '/s', rate.legacy, 'SDK gateway', rate.sdk, { atLeast: 5 }),
    compare('Calls, 2026 client', '/s', rate.modern, 'SDK gateway', rate.sdk, { atLeast: 5 }),
    compare('One call, p50', 'ms', p50.toolbay, 'floor', p50.floor, { atMost: 1.3 }),
    compare('Memory after load', 'MiB', afterRounds(toolbay), 'floor', afterRounds(floor), { atMost: 1.6 }),
  ];
}
