import { createTool, type Tool } from '../../../core/create-tool.js';
import { describe, describeInPlace, isBlocked, pageHeader } from '../dom/describe.js';
import { fold } from '../dom/likeness.js';
import { aliasesOf, nameOf } from '../dom/names.js';
import { type Scan, type Seen, scanPage } from '../dom/scan.js';
import { select } from '../dom/selector.js';
import { type Paging, pageOf } from '../dom/text.js';
import { MAX_CHARS, OFFSET, ROLE } from './arguments.js';

const STRUCTURE = /^(banner|navigation|main|complementary|contentinfo|search|form|dialog|alertdialog|table|heading)$/;

function depthOf(seen: Seen, listed: Set<Seen>): number {
  let depth = 0;
  for (let at = seen.parent; at && depth < 8; at = at.parent) if (listed.has(at)) depth++;
  return depth;
}

function list(scan: Scan, found: Seen[]): string {
  const listed = new Set(found);
  const names = found.map((seen) => nameOf(scan, seen));
  const uses = new Map<string, number>();
  for (const name of names) uses.set(name, (uses.get(name) ?? 0) + 1);
  const lines = found.map((seen, index) => {
    const isNamesake = seen.isControl && uses.get(names[index] ?? '') !== 1;
    return '  '.repeat(depthOf(seen, listed)) + (isNamesake ? describeInPlace : describe)(scan, seen);
  });
  return lines.join('\n');
}

export const analyzeDom: Tool = /* @__PURE__ */ createTool<
  Paging & { text?: string; role?: string; selector?: string }
>({
  name: 'analyzeDom',
  title: 'Analyze the page',
  description:
    "Lists the page's regions, headings, forms and controls with their refs, values and states, without its prose. Filters narrow the list.",
  category: 'Page Content',
  annotations: { readOnlyHint: true, openWorldHint: false },
  inputSchema: {
    type: 'object',
    properties: {
      text: { type: 'string', maxLength: 500, description: 'Only those whose name contains this.' },
      role: ROLE,
      selector: { type: 'string', maxLength: 500, description: 'Only matches of this simple CSS selector.' },
      offset: OFFSET,
      maxChars: MAX_CHARS,
    },
    additionalProperties: false,
  },
  handler({ text, role, selector, ...paging }) {
    const scan = scanPage();
    const wanted = fold(text ?? '');
    const found = (selector ? select(scan, selector) : scan.all).filter(
      (seen) =>
        (role ? seen.role === role : selector || seen.isControl || STRUCTURE.test(seen.role)) &&
        !isBlocked(scan, seen) &&
        (!wanted || aliasesOf(scan, seen).some((name) => fold(name).includes(wanted))),
    );
    return `${pageHeader(scan)}\nFound: ${found.length}\n${pageOf(list(scan, found), paging)}`.trimEnd();
  },
});
