// Accessible names, in the order of the W3C's algorithm. The libraries for it cannot be kept out of private parts of the
// page, put the values of embedded fields into names, and search the whole page for each field's labels.
import { isMasked, isPrivate, isPrivateRoot } from './privacy.js';
import { childrenOf, isEditor, type PageNode, type Scan } from './scan.js';
import { clip, collapseSpaces } from './text.js';

export const MAX_NAME = 160;
/** Keeps the cost of a name constant, however much an element holds. */
const MAX_NODES = 200;
const NAMED_BY_CONTENT = /^(button|link|checkbox|radio|switch|option|tab|treeitem|menuitem\w*|clickable|heading|)$/;

const attribute = (element: Element, name: string): string =>
  collapseSpaces(element.getAttribute(name)?.slice(0, 1000) ?? '');

/** With `spoken`, as a screen reader says it: with alternative texts, and without decoration. */
function textIn(scan: Scan, top: Element, spoken: boolean): string {
  // A hidden element may name another, and then all of it counts.
  const hiddenToo = !scan.byElement.has(top);
  let budget = MAX_NODES;
  function read(element: Element): string {
    if (scan.byElement.get(element)?.isMasked ?? isMasked(getComputedStyle(element))) return '';
    let text = '';
    for (const node of childrenOf(element)) {
      if (text.length > MAX_NAME * 2 || --budget < 0) break;
      if (node instanceof Text) text += node.data.slice(0, 5000).replace(/\s+/g, ' ');
      if (!(node instanceof Element) || isPrivateRoot(node) || /^(script|style)$/.test(node.localName)) continue;
      const pageNode = scan.byElement.get(node);
      if (spoken && node instanceof SVGTitleElement) text += read(node);
      if (!(pageNode || hiddenToo) || (spoken && node.getAttribute('aria-hidden') === 'true')) continue;
      const alternative = spoken && !pageNode?.isControl && (attribute(node, 'aria-label') || attribute(node, 'alt'));
      // A drawing's shapes would use up the budget.
      const inner = alternative || (node instanceof SVGSVGElement && !/\S/.test(node.textContent) ? '' : read(node));
      text += alternative || pageNode?.isBlock ? ` ${inner} ` : inner;
    }
    return text;
  }
  const text = collapseSpaces(read(top));
  return budget < 0 ? `${text}…` : text;
}

function referredName(scan: Scan, element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = attribute(element, 'aria-labelledby').split(' ', 10);
  const texts = ids.map((id) => {
    const label = id && root.getElementById(id);
    return label && !isPrivate(label) ? attribute(label, 'aria-label') || textIn(scan, label, true) : '';
  });
  return collapseSpaces(texts.join(' '));
}

function nativeName(scan: Scan, { element, role }: PageNode): string {
  if (element instanceof HTMLInputElement && /^(submit|reset|button|image)$/.test(element.type)) {
    return attribute(element, 'alt') || attribute(element, 'value') || (element.type === 'button' ? '' : element.type);
  }
  const labels = scan.labels.get(element)?.slice(0, 5);
  if (labels) return collapseSpaces(labels.map((label) => textIn(scan, label, true)).join(' '));
  if (element.localName === 'img') return attribute(element, 'alt');
  const legend = element.localName === 'fieldset' && element.firstElementChild;
  if (legend && legend.localName === 'legend' && !isPrivateRoot(legend)) return textIn(scan, legend, true);
  return NAMED_BY_CONTENT.test(role) && !isEditor(element) ? textIn(scan, element, true) : '';
}

export function visibleText(scan: Scan, { element }: PageNode): string {
  return clip(textIn(scan, element, false), MAX_NAME);
}

/** A person takes the text just before a field for its label, whatever the markup says. */
function textBefore(scan: Scan, field: PageNode): string {
  let at = field;
  for (let level = 0; level < 3 && at.parent; level++, at = at.parent) {
    let node = at.element.previousSibling;
    for (let step = 0; node && step < 5; step++, node = node.previousSibling) {
      const pageNode = node instanceof Element ? scan.byElement.get(node) : undefined;
      if (pageNode?.isControl || pageNode?.containsControl) return '';
      const isShown = node instanceof Text && at.parent.isVisible && !node.assignedSlot && !at.parent.isMasked;
      const text = pageNode
        ? visibleText(scan, pageNode)
        : isShown
          ? collapseSpaces((node as Text).data.slice(0, 1000))
          : '';
      if (text) return text.length > 60 ? '' : text;
    }
  }
  return '';
}

export function nameOf(scan: Scan, pageNode: PageNode): string {
  const { element } = pageNode;
  const name =
    referredName(scan, element) ||
    attribute(element, 'aria-label') ||
    nativeName(scan, pageNode) ||
    attribute(element, 'title') ||
    attribute(element, 'placeholder') ||
    (pageNode.isControl && !/^(button|link|clickable)$/.test(pageNode.role) ? textBefore(scan, pageNode) : '') ||
    (pageNode.isControl ? attribute(element, 'name') : '');
  return clip(name, MAX_NAME);
}

/** Everything that a person might call an element. */
export function aliasesOf(scan: Scan, pageNode: PageNode): string[] {
  const { element } = pageNode;
  const isField = /^(input|textarea|select)$/.test(element.localName) || isEditor(element);
  const others = isField
    ? ['placeholder', 'name', 'id'].map((name) => attribute(element, name))
    : [visibleText(scan, pageNode), attribute(element, 'title')];
  return [nameOf(scan, pageNode), ...others].filter(Boolean);
}
