import { COMMANDS } from '../../gateway/cli/commands.js';
import { code, page, table } from './markdown.mjs';

export async function createCommandsPage() {
  const commands = Object.entries(COMMANDS);
  const sections = await Promise.all(
    commands.map(async ([name, { load }]) => `## ${name}\n\n\`\`\`text\n${(await load()).usage.trim()}\n\`\`\``),
  );
  return page('Commands', "the commands' own help", [
    'The exit code is 1 for a failure and 2 for a wrong command line. `toolbay COMMAND --help` prints the text below.',
    table(
      ['Command', 'What it does'],
      commands.map(([name, { summary }]) => [`[${code(`toolbay ${name}`)}](#${name})`, summary]),
    ),
    ...sections,
  ]);
}
