import { measure } from '../load.mjs';
import { alternate, compare } from '../rounds.mjs';

const ARGUMENTS = { text: 'JVBERi0xLjcK+/89'.repeat(625), repeat: 1000 };

export async function largeResult(stage) {
  const upstream = await stage.upstream();
  const expected = ARGUMENTS.text.repeat(ARGUMENTS.repeat);
  const options = { seconds: 10, maxCalls: 7, check: ({ content }) => content[0].text === expected };
  const fetching = (client, name) => async () =>
    (await measure(client, 'tools/call', { name, arguments: ARGUMENTS }, options)).p50;
  const p50 = await alternate({
    toolbay: fetching(
      await stage.client(await stage.toolbay({ mcpServers: { up: { url: upstream.url } } })),
      'up__echo',
    ),
    floor: fetching(await stage.client(await stage.floor(upstream)), 'echo'),
  });
  return [compare('A 10 MB result', 'ms', p50.toolbay, 'floor', p50.floor, { atMost: 1.2 })];
}
