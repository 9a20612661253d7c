import { createTool, type Tool } from '../../../core/create-tool.js';
import { findAll, hasTarget, type Target } from '../dom/find.js';
import { outline } from '../dom/outline.js';
import { isSecret } from '../dom/privacy.js';
import { type PageNode, type Scan, scanPage } from '../dom/scan.js';
import { type Paging, pageOf } from '../dom/text.js';
import { MAX_CHARS, OFFSET, REF } from './arguments.js';

/** A match inside another is read once, as part of the outer one. */
function outermost(matches: PageNode[]): PageNode[] {
  const all = new Set(matches);
  return matches.filter((match) => {
    for (let at = match.parent; at; at = at.parent) if (all.has(at)) return false;
    return true;
  });
}

function textOf(scan: Scan, pageNode: PageNode): string {
  const { element, role } = pageNode;
  if (isSecret(element)) return '[A secret, which is never read.]';
  const isTyped = /^(input|textarea)$/.test(element.localName) && !/^(checkbox|radio|switch)$/.test(role);
  return isTyped ? (element as HTMLInputElement).value : outline(scan, pageNode, false).join('\n');
}

export const extractText: Tool = /* @__PURE__ */ createTool<Target & Paging>({
  name: 'extractText',
  title: 'Extract text',
  description: 'Gives the plain visible text of the page, or of the elements that a selector or a ref names.',
  category: 'Page Content',
  annotations: { readOnlyHint: true, openWorldHint: false },
  inputSchema: {
    type: 'object',
    properties: {
      selector: { type: 'string', maxLength: 500, description: 'A simple CSS selector, such as "main" or ".price".' },
      ref: REF,
      offset: OFFSET,
      maxChars: MAX_CHARS,
    },
    additionalProperties: false,
  },
  handler(args) {
    const scan = scanPage();
    const parts = hasTarget(args) ? outermost(findAll(scan, args, 'element')) : [scan.root];
    const text = parts
      .map((pageNode) => textOf(scan, pageNode))
      .filter(Boolean)
      .join('\n');
    const warning = scan.isCut ? '\n[Cut: the page is too large or too deeply nested to read whole.]' : '';
    return (pageOf(text, args) || 'There is no visible text.') + warning;
  },
});
