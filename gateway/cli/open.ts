import open from 'open';
import { createSignInLink } from '../auth/browser-sessions.js';
import { parseCommandLine } from './command.js';
import { readAnnouncement } from './running/announcement.js';
import { keyFor } from './running/credentials.js';
import { ON_DEMAND_OPTIONS, ON_DEMAND_USAGE, OnDemandGateway } from './running/on-demand.js';

export const usage = `Usage: toolbay open [options]

Opens the console of the data folder's gateway, and starts the gateway if none is running. In local mode the address
signs the browser in, and works once.

${ON_DEMAND_USAGE}
  --print           Only print the console's address`;

export const options = { ...ON_DEMAND_OPTIONS, print: { type: 'boolean' } } as const;

export async function run(args: string[]): Promise<void> {
  const { values } = parseCommandLine(args, options);
  const gateway = await OnDemandGateway.choose(values);
  const url = await gateway.findOrStart();
  const key = keyFor(gateway.data, new URL(url));
  const address = key
    ? createSignInLink(key, 'console', `${readAnnouncement(gateway.data)?.publicUrl ?? url}/`)
    : `${url}/`;
  console.log(address);
  if (values.print) return;
  const giveUp = (): void => console.error('No browser could be started. Open that address yourself.');
  const name = process.env.BROWSER;
  await open(address, name ? { app: { name } } : {}).then((browser) => browser.on('error', giveUp), giveUp);
}
