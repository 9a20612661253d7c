// The ui_* tools from a shell, for a gateway on this machine. TOOLBAY_TOKEN signs in, if it must.
import { readFileSync } from 'node:fs';

const USAGE = `Usage: node ui.mjs status
       node ui.mjs run [FILE]             Runs a file of Lua, or standard input
       node ui.mjs wait [SECONDS] [NAME]  Prints the user's next event, or null`;

function callFor([command, first, second]) {
  if (command === 'status') return ['ui_status', {}];
  if (command === 'run') return ['ui_run', { code: new TextDecoder().decode(readFileSync(first ?? 0)) }];
  if (command !== 'wait' || !/^\d*$/.test(first ?? '') || !/^[\w .-]*$/.test(second ?? '')) throw new Error(USAGE);
  // Node's fetch gives up on an answer after five minutes.
  return ['ui_run', { code: `return ui.wait(${Math.min(first || 30, 290)}, ${second ? `"${second}"` : 'nil'})` }];
}

try {
  const [tool, args] = callFor(process.argv.slice(2));
  const port = Number(readFileSync(new URL('../mcp-port', import.meta.url), 'utf8'));
  const { TOOLBAY_TOKEN: token, TOOLBAY_URL: gateway = `http://127.0.0.1:${port}` } = process.env;
  const response = await fetch(`${gateway}/api/tools/${tool}/call`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ arguments: args }),
  }).catch(() => Promise.reject(new Error(`No gateway answers at ${gateway}. Start it, and call ui_configure.`)));
  const { content: [first, ...notes] = [], isError, detail } = await response.json();
  for (const { text } of notes) console.error(text);
  if (response.status === 401) throw new Error(`${detail} This script sends TOOLBAY_TOKEN.`);
  if (!response.ok || isError) throw new Error(detail ?? first.text);
  console.log(first.text);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
