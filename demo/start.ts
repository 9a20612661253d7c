// `npm start`: a gateway, four MCP servers, and a shop on another origin that embeds the picker.
import { join } from 'node:path';
import { prepareDataFolder } from './launch/data-folder.js';
import { createConsoleLink, findCommand, startGateway } from './launch/gateway.js';
import { readOptions } from './launch/options.js';
import { close, findPort, listen } from './launch/ports.js';
import { createSite, respondStarting } from './launch/site.js';
import { handleWarehouseRequest } from './servers/warehouse.js';

const running: (() => Promise<unknown>)[] = [];
const interrupted = new AbortController();
const stopRequested = new Promise<void>((resolve) => interrupted.signal.addEventListener('abort', () => resolve()));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupted.abort());

async function run(): Promise<void> {
  const options = readOptions(process.argv.slice(2));

  // The shop takes its port first, because the gateway's config has to name its origin.
  const shop = await listen(options.port);
  shop.server.on('request', respondStarting);
  running.push(() => close(shop.server));
  const warehouse = await listen({ number: 0, exact: true });
  warehouse.server.on('request', handleWarehouseRequest);
  running.push(() => close(warehouse.server));

  const { config, secret } = await prepareDataFolder({ ...options, shop: shop.url, warehouse: `${warehouse.url}/mcp` });
  const gateway = startGateway({ config, data: options.data, port: await findPort(options.gatewayPort) });
  running.push(gateway.stop);
  const gatewayUrl = await Promise.race([gateway.listening, gateway.failed, stopRequested]);
  if (!gatewayUrl) return;

  const consoleLink = await createConsoleLink(options.data);
  const site = await createSite(shop.server, { gateway: gatewayUrl, secret, cache: join(options.data, 'vite') });
  running.push(() => site.close());

  console.log(`
  Toolbay demo

  Shop      ${shop.url}/
  MCP       ${gatewayUrl}/mcp
  Console   ${consoleLink}
  Gallery   ${shop.url}/gallery/
`);
  const choice = `--config "${config}" --data "${options.data}"`;
  const toolbay = (command: string): string => `  node "${findCommand()}" ${command} ${choice}\n`;
  if (secret) {
    console.log('  Sign in to the shop under any name. An MCP client needs a token for that name:');
    console.log(toolbay('token create --user NAME'));
  } else {
    const entry = {
      command: process.execPath,
      args: [findCommand(), 'stdio', '--config', config, '--data', options.data],
    };
    console.log(`  Paste this among an MCP client's servers:\n  "toolbay": ${JSON.stringify(entry)}\n`);
    console.log(`  A client that connects by address needs a token:\n${toolbay('token create')}`);
    console.log(`  The console's link works once, within 10 minutes. For another:\n${toolbay('open')}`);
  }
  console.log('  Open the shop and click Tools. Ctrl-C stops everything.\n');
  await Promise.race([gateway.failed, stopRequested]);
}

try {
  await run();
} catch (error) {
  // Ctrl-C reaches the gateway too, and its exit is then no failure.
  if (!interrupted.signal.aborted) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}
for (const stop of running.reverse()) await stop();
process.exit();
