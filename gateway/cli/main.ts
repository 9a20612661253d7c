#!/usr/bin/env node
import { nearMiss } from '../config/near-miss.js';
import { type Command, UsageError } from './command.js';

// Each command loads only when it is run, so that none pays for another's libraries.
const COMMANDS: Record<string, { summary: string; load(): Promise<Command> }> = {
  serve: { summary: 'Start the gateway', load: () => import('./serve.js') },
  check: { summary: 'Check a config and print its normal form', load: () => import('./check.js') },
  connect: { summary: "Add the gateway to an MCP client's config", load: () => import('./connect.js') },
  stdio: { summary: 'Offer the gateway to an MCP client over stdio', load: () => import('./stdio.js') },
  open: { summary: 'Open the console in a browser', load: () => import('./open.js') },
  token: { summary: 'Create, list and revoke personal tokens', load: () => import('./token.js') },
  backup: { summary: 'Copy the database to a file, also while it is in use', load: () => import('./backup.js') },
  restore: { summary: 'Load a backup into SQLite or PostgreSQL', load: () => import('./restore.js') },
};

const USAGE = `Usage: toolbay COMMAND [options]

${Object.entries(COMMANDS)
  .map(([name, { summary }]) => `  ${name.padEnd(9)}${summary}`)
  .join('\n')}

"toolbay COMMAND --help" lists a command's options. "toolbay --version" prints the version.`;

const isHelp = (arg: string): boolean => arg === '--help' || arg === '-h';

async function main([name, ...args]: string[]): Promise<void> {
  if (name === 'help' && args[0]) return main([args[0], '--help']);
  if (name === undefined || name === 'help' || isHelp(name)) return console.log(USAGE);
  if (name === '--version' || name === '-v') {
    return console.log((await import('../version.js')).IMPLEMENTATION.version);
  }
  const entry = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!entry) {
    const meant = nearMiss(name, Object.keys(COMMANDS));
    throw new UsageError(`"${name}" is not a command.${meant ? ` Did you mean "${meant}"?` : ''}\n\n${USAGE}`);
  }
  const command = await entry.load();
  if (args.some(isHelp)) return console.log(command.usage);
  try {
    await command.run(args);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${error.message}\n\n${command.usage}`) : error;
  }
}

// A reader that has gone, such as `head`, is no fault of ours.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

main(process.argv.slice(2)).catch((error: unknown) => {
  const isBug = error instanceof TypeError || error instanceof ReferenceError || !(error instanceof Error);
  console.error(isBug ? error : error.message);
  process.exitCode = error instanceof UsageError ? 2 : 1;
});
