import { alternate, compare, echo } from '../rounds.mjs';

/** From starting the process until a first call has been answered. */
export async function start(stage) {
  const upstream = await stage.upstream();
  const data = stage.folder();
  const timed = (launch, name) => async () => {
    const startedAt = performance.now();
    const program = await launch();
    await echo(await stage.client(program), name, { maxCalls: 1 });
    const ms = performance.now() - startedAt;
    await program.stop();
    return ms;
  };
  const time = await alternate(
    {
      toolbay: timed(() => stage.toolbay({ mcpServers: { up: { url: upstream.url } } }, data), 'up__echo'),
      sdk: timed(() => stage.sdkGateway(upstream), 'echo'),
    },
    7,
  );
  return [compare('Start until a call is answered', 'ms', time.toolbay, 'SDK gateway', time.sdk, { atMost: 1 })];
}
