import { createTool, type Tool } from '../../../core/create-tool.js';
import { clip } from '../dom/text.js';

const LOCKED = 'The site has not allowed scripts.';
const MAX_WAIT_MS = 30_000;
const MAX_RESULT = 10_000;

export interface ScriptOptions {
  /** The opt-in. A script can do all that the page can: nothing is private to it. */
  allow?: boolean | (() => boolean);
  /** Runs the code, where the page's Content Security Policy forbids `new Function`. */
  evaluate?(code: string): unknown;
}

function evaluateHere(code: string): unknown {
  const compile = (body: string) => new Function(`return (async () => {${body}\n})()`);
  let run: ReturnType<typeof compile>;
  try {
    run = compile(`return (${code.trimEnd().replace(/;$/, '')}\n)`);
  } catch {
    run = compile(code);
  }
  return run();
}

function cut(text: string): string {
  return text.length > MAX_RESULT
    ? `${clip(text, MAX_RESULT)}\n[Cut at ${MAX_RESULT} of ${text.length} characters.]`
    : text;
}

function show(value: unknown): string {
  if (value === undefined) return 'The script ran and returned nothing.';
  if (typeof value === 'string') return value || '""';
  const plain = (_key: string, part: unknown): unknown => {
    if (part instanceof Map || part instanceof Set || part instanceof NodeList) return [...part];
    if (part instanceof Element) return `<${part.localName}>`;
    return typeof part === 'bigint' || part instanceof Error ? String(part) : part;
  };
  try {
    return JSON.stringify(value, plain) ?? String(value);
  } catch {
    return 'The script ran, but its result cannot be written as JSON.';
  }
}

export function createExecuteScript({ allow, evaluate = evaluateHere }: ScriptOptions = {}): Tool {
  const gate = (): string | undefined =>
    (typeof allow === 'function' ? allow() : allow) === true ? undefined : LOCKED;
  return createTool<{ code: string }>({
    name: 'executeScript',
    title: 'Run a script',
    description: 'Runs JavaScript in the page and gives its result. Use it only when no other tool can do the job.',
    category: 'Page Interaction',
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
    gate,
    inputSchema: {
      type: 'object',
      properties: {
        code: { type: 'string', maxLength: 100_000, description: 'An expression, or the body of an async function.' },
      },
      required: ['code'],
      additionalProperties: false,
    },
    async handler({ code }, { signal }) {
      // Not every host asks the gate first.
      if (gate()) throw new Error(LOCKED);
      signal.throwIfAborted();
      const stop = AbortSignal.any([signal, AbortSignal.timeout(MAX_WAIT_MS)]);
      const stopped = new Promise((_, reject) => {
        stop.addEventListener('abort', () => reject('Stopped waiting for the script, which may still be running.'));
      });
      try {
        return cut(show(await Promise.race([stopped, (async () => evaluate(code))()])));
      } catch (error) {
        throw new Error(cut(String(error)));
      }
    },
  });
}

/** Locked. `createExecuteScript({ allow: true })` makes one that runs. */
export const executeScript: Tool = /* @__PURE__ */ createExecuteScript();
