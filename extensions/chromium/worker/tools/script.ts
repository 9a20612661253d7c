// Manifest V3 lets an extension run code that it did not ship in one way only: as a user script.
import { createExecuteScript, type Tool } from 'toolbay/page';
import { isGatewayHost } from '../addresses.js';
import { openActivePage, type ToolSettings } from './tool-settings.js';

/** Far above what is shown of a result, and far below what a message can carry. */
const MAX_RESULT = 1_000_000;

type Outcome = { ran: true; text?: string; thrown?: string };

/** Runs in the page. The result is returned as text, because elements and maps cannot be serialized. */
async function report(run: () => Promise<unknown>, maxLength: number): Promise<Outcome> {
  const plain = (_key: string, part: unknown): unknown => {
    if (part instanceof Element) return `<${part.localName}>`;
    if (typeof part === 'bigint' || part instanceof Error) return String(part);
    return typeof part === 'object' && part && Symbol.iterator in part && !Array.isArray(part)
      ? [...(part as Iterable<unknown>)]
      : part;
  };
  let value: unknown;
  try {
    value = await run();
  } catch (error) {
    return { ran: true, thrown: String(error).slice(0, maxLength) };
  }
  try {
    const text =
      typeof value === 'string' || value === undefined ? value : (JSON.stringify(value, plain) ?? String(value));
    return { ran: true, text: text?.slice(0, maxLength) };
  } catch {
    return { ran: true, text: 'The script ran, but its result cannot be written as JSON.' };
  }
}

async function evaluate(code: string, settings: ToolSettings): Promise<string | undefined> {
  const page = await openActivePage(settings);
  if (isGatewayHost(new URL(page.url), settings.gateway)) {
    throw "Scripts do not run on the gateway's own site, where they could flip the user's switches.";
  }
  const execute = async (source: string, world: 'MAIN' | 'USER_SCRIPT'): Promise<unknown> =>
    (await chrome.userScripts.execute({ target: page.target, world, js: [{ code: source }] }))[0]?.result;
  // Asked without calling the function: a run that gives no answer may still have run, and must not be repeated.
  const compiles = async (body: string): Promise<boolean> =>
    (await execute(`(async () => {${body}\n}, true)`, 'USER_SCRIPT')) === true;
  const asExpression = `return (${code.trimEnd().replace(/;$/, '')}\n)`;
  const body = (await compiles(asExpression)) ? asExpression : code;
  if (body === code && !(await compiles(code)))
    throw 'SyntaxError: the code is neither an expression nor a function body.';
  const outcome = (await execute(`(${report})(async () => {${body}\n}, ${MAX_RESULT})`, 'MAIN')) as Outcome | undefined;
  if (!outcome?.ran) throw 'The tab left the page before the script answered.';
  if (outcome.thrown !== undefined) throw outcome.thrown;
  return outcome.text;
}

export function createScriptTool(settings: ToolSettings): Tool {
  const gate = (): string | undefined => {
    if (!settings.allowsScripts()) return "Allow scripts in the Toolbay extension's options.";
    return settings.isGranted('userScripts')
      ? undefined
      : 'Turn on "Allow user scripts" in the extension\'s details page.';
  };
  return { ...createExecuteScript({ allow: () => !gate(), evaluate: (code) => evaluate(code, settings) }), gate };
}
