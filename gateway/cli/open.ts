import open from 'open';
import { parseCommandLine } from './command.js';
import { ON_DEMAND_OPTIONS, ON_DEMAND_USAGE, OnDemandGateway } from './running/on-demand.js';

export const usage = `Usage: toolbay open [options]

Opens the console of the data folder's gateway, and starts the gateway if none is running.

${ON_DEMAND_USAGE}
  --print           Only print the console's address`;

export const options = { ...ON_DEMAND_OPTIONS, print: { type: 'boolean' } } as const;

export async function run(args: string[]): Promise<void> {
  const { values } = parseCommandLine(args, options);
  const gateway = await OnDemandGateway.choose(values);
  const address = `${await gateway.findOrStart()}/`;
  console.log(address);
  if (values.print) return;
  const giveUp = (): void => console.error('No browser could be started. Open that address yourself.');
  const name = process.env.BROWSER;
  await open(address, name ? { app: { name } } : {}).then((browser) => browser.on('error', giveUp), giveUp);
}
