import { createTool, type Tool } from '../../../core/create-tool.js';
import { describe, describeInPlace, isBlocked, pageHeader } from '../dom/describe.js';
import { fold } from '../dom/fuzzy-match.js';
import { aliasesOf, nameOf } from '../dom/names.js';
import { type PageNode, type Scan, scanPage } from '../dom/scan.js';
import { select } from '../dom/selector.js';
import { type Paging, pageOf } from '../dom/text.js';
import { MAX_CHARS, OFFSET, ROLE } from './arguments.js';

const STRUCTURE = /^(banner|navigation|main|complementary|contentinfo|search|form|dialog|alertdialog|table|heading)$/;

function depthOf(pageNode: PageNode, listed: Set<PageNode>): number {
  let depth = 0;
  for (let at = pageNode.parent; at && depth < 8; at = at.parent) if (listed.has(at)) depth++;
  return depth;
}

function list(scan: Scan, found: PageNode[]): string {
  const listed = new Set(found);
  const names = found.map((pageNode) => nameOf(scan, pageNode));
  const uses = new Map<string, number>();
  for (const name of names) uses.set(name, (uses.get(name) ?? 0) + 1);
  const lines = found.map((pageNode, index) => {
    const sharesName = pageNode.isControl && uses.get(names[index] ?? '') !== 1;
    return '  '.repeat(depthOf(pageNode, listed)) + (sharesName ? describeInPlace : describe)(scan, pageNode);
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
      (pageNode) =>
        (role ? pageNode.role === role : selector || pageNode.isControl || STRUCTURE.test(pageNode.role)) &&
        !isBlocked(scan, pageNode) &&
        (!wanted || aliasesOf(scan, pageNode).some((name) => fold(name).includes(wanted))),
    );
    return `${pageHeader(scan)}\nFound: ${found.length}\n${pageOf(list(scan, found), paging)}`.trimEnd();
  },
});
