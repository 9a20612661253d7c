// Runs an action, waits for the page to react, and reports what a person would have noticed.
import { describeBriefly, pageHeader, pageUrl } from './describe.js';
import { pageOutline } from './outline.js';
import { isSecret } from './privacy.js';
import { type Scan, scanPage } from './scan.js';
import { clip, firstLines } from './text.js';

const QUIET_MS = 100;
const MAX_WAIT_MS = 1000;
const MAX_NEW_CHARS = 2000;
const MAX_GONE_CHARS = 300;

/** The Chromium extension recognises this line by its first sentence. */
export const LEAVING_PAGE =
  "The tab is loading another page. This page's tools go with it, and return if that one offers them.";

/** Resolves when the page has been still for a moment. */
function waitUntilQuiet(roots: Node[], signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const deadline = setTimeout(resolve, MAX_WAIT_MS);
    let quiet = setTimeout(resolve, QUIET_MS);
    const waitAgain = (): void => {
      clearTimeout(quiet);
      quiet = setTimeout(resolve, QUIET_MS);
    };
    const observer = new MutationObserver(waitAgain);
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    for (const root of roots) observer.observe(root, everything);
    addEventListener('hashchange', waitAgain, { signal });
    signal.addEventListener('abort', () => {
      observer.disconnect();
      clearTimeout(deadline);
      clearTimeout(quiet);
    });
  });
}

/** All but the lines that the two start and end with. */
function middle(after: string[], before: string[]): string[] {
  const shorter = Math.min(after.length, before.length);
  let start = 0;
  let end = 0;
  while (start < shorter && after[start] === before[start]) start++;
  while (start + end < shorter && after.at(-1 - end) === before.at(-1 - end)) end++;
  return after.slice(start, after.length - end);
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

function describeDifferences(before: string[], after: string[], hasMoved: boolean): string[] {
  // After a route change, a line counts as new even if the previous route had it too.
  const shown = hasMoved ? middle(after, before) : [];
  if (shown.length > 0) return ['The part that changed now shows:', ...firstLines(shown, MAX_NEW_CHARS)];
  const added = without(after, before);
  const gone = without(before, after);
  const report = added.length > 0 ? ['New or changed:', ...firstLines(added, MAX_NEW_CHARS)] : [];
  // A line that was replaced needs no second mention.
  return gone.length > added.length ? [...report, 'Gone:', ...firstLines(gone, MAX_GONE_CHARS)] : report;
}

function describeInvalidFields(scan: Scan, invalid: Set<Element>): string[] {
  if (invalid.size === 0) return [];
  const reasons = [...invalid].map((field) => {
    const pageNode = scan.byElement.get(field);
    if (!pageNode) return 'A field that only the user can fill is not valid.';
    // The browser's message may quote the value, or give its length.
    const reason = isSecret(field) ? 'Not valid.' : (field as HTMLInputElement).validationMessage;
    return `${describeBriefly(scan, pageNode)} ${clip(reason, 200)}`;
  });
  return ['The form is not valid:', ...firstLines(reasons, 1000)];
}

/** `action` gets the page as it is, and returns a sentence that says what it did. */
export async function runAndReport(
  signal: AbortSignal,
  action: (scan: Scan) => string | Promise<string>,
): Promise<string> {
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
  const unloading = new Promise<true>((resolve) => {
    addEventListener('beforeunload', () => resolve(true), { signal: watching.signal });
  });
  let done: string;
  try {
    done = await action(scan);
    if (await Promise.race([unloading, waitUntilQuiet(roots, watching.signal)])) return `${done}\n${LEAVING_PAGE}`;
  } finally {
    watching.abort();
  }

  const now = scanPage();
  const after = pageOutline(now);
  const report = describeInvalidFields(now, invalid);
  if (now.modal && !scan.modal) report.push(pageHeader(now));
  else if (location.href !== address) report.push(`The address is now ${pageUrl()}`);
  report.push(...describeDifferences(before, after, location.href !== address));
  return [done, ...(report.length > 0 ? report : ['No change is visible yet.'])].join('\n');
}
