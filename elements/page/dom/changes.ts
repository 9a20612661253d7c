// Runs an action, waits for the page to react, and tells what a person would have noticed.
import { mention, pageHeader, pageUrl } from './describe.js';
import { isSecret } from './fence.js';
import { pageOutline } from './outline.js';
import { type Scan, scanPage } from './scan.js';
import { clip, firstLines } from './text.js';

const QUIET_MS = 100;
const MAX_WAIT_MS = 1000;
const MAX_NEW_CHARS = 2000;
const MAX_GONE_CHARS = 300;

export const LEAVING = 'The page is being replaced. Its tools go with it, and return if the next page offers them.';

/** Resolves when the page has been still for a moment, or at once when it starts to unload: then with true. */
function settle(roots: Node[], signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const done = (): void => resolve(false);
    const deadline = setTimeout(done, MAX_WAIT_MS);
    let quiet: ReturnType<typeof setTimeout> | undefined;
    const wait = (): void => {
      clearTimeout(quiet);
      quiet = setTimeout(done, QUIET_MS);
    };
    // Not before the action, which may itself take longer than the quiet.
    queueMicrotask(() => signal.aborted || wait());
    const observer = new MutationObserver(wait);
    for (const root of roots)
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    addEventListener('beforeunload', () => resolve(true), { signal });
    addEventListener('hashchange', wait, { signal });
    signal.addEventListener('abort', () => {
      observer.disconnect();
      clearTimeout(deadline);
      clearTimeout(quiet);
    });
  });
}

function without(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
}

function refusals(scan: Scan, invalid: Set<Element>): string[] {
  if (invalid.size === 0) return [];
  const reasons = [...invalid].map((field) => {
    const seen = scan.byElement.get(field);
    if (!seen) return 'A field that only the user can fill is not valid.';
    // The browser's message may quote the value, or give its length.
    const reason = isSecret(field) ? 'Not valid.' : (field as HTMLInputElement).validationMessage;
    return `${mention(scan, seen)} ${clip(reason, 200)}`;
  });
  return ['The form is not valid:', ...firstLines(reasons, 1000)];
}

/** `action` gets the page as it is, and returns a sentence that says what it did. */
export async function act(signal: AbortSignal, action: (scan: Scan) => string | Promise<string>): Promise<string> {
  signal.throwIfAborted();
  const scan = scanPage();
  const before = pageOutline(scan);
  const address = location.href;
  const roots = [document, ...scan.shadowRoots];
  const watching = new AbortController();
  const invalid = new Set<Element>();
  for (const root of roots) {
    root.addEventListener('invalid', ({ target }) => invalid.add(target as Element), {
      capture: true,
      signal: watching.signal,
    });
  }
  const settled = settle(roots, watching.signal);
  let done: string;
  try {
    done = await action(scan);
    if (await settled) return `${done}\n${LEAVING}`;
  } finally {
    watching.abort();
  }

  const now = scanPage();
  const after = pageOutline(now);
  const added = without(after, before);
  const gone = without(before, after);
  const report = refusals(now, invalid);
  if (now.modal && !scan.modal) report.push(pageHeader(now));
  else if (location.href !== address) report.push(`The address is now ${pageUrl()}`);
  if (added.length > 0) report.push('New or changed:', ...firstLines(added, MAX_NEW_CHARS));
  // A line that was replaced needs no second mention.
  if (gone.length > added.length && added.length > 0) report.push(`${gone.length} earlier lines are gone.`);
  else if (gone.length > added.length) report.push('Gone:', ...firstLines(gone, MAX_GONE_CHARS));
  return [done, ...(report.length > 0 ? report : ['No change is visible yet.'])].join('\n');
}
