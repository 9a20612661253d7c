// One pass over the page as it is rendered. Everything else works on its result, so what it leaves out cannot be reached.
import { getRole } from 'dom-accessibility-api';
import { isMasked, isPrivate, isPrivateRoot, isSecret } from './privacy.js';

const MAX_ELEMENTS = 200_000;
const MAX_DEPTH = 512;
const NOT_RENDERED = /^(script|style|noscript|template|head|title|desc|defs|datalist)$/;
const OPAQUE = /^(input|textarea|select|iframe|object|video|audio)$/;
const CONTROL_ROLE =
  /^(button|link|checkbox|radio|switch|textbox|searchbox|combobox|listbox|slider|spinbutton|option|tab|treeitem|menuitem\w*|clickable)$/;

/** An element that is rendered and is not private. */
export interface PageNode {
  element: Element;
  parent?: PageNode;
  children: (PageNode | string)[];
  /** Its ARIA role, `clickable` for a bare element that invites a click, or ''. */
  role: string;
  isControl: boolean;
  containsControl: boolean;
  isBlock: boolean;
  isVisible: boolean;
  isInert: boolean;
  /** Its text is drawn as dots. */
  isMasked: boolean;
  keepsSpaces: boolean;
  hasPointer: boolean;
}

export interface Scan {
  root: PageNode;
  /** The visible ones, in reading order. */
  all: PageNode[];
  byElement: Map<Element, PageNode>;
  /** Gathered here because `input.labels` searches the whole page for each input. */
  labels: Map<Element, HTMLLabelElement[]>;
  shadowRoots: ShadowRoot[];
  /** The dialog that has to be dealt with first. */
  modal?: PageNode;
  isCut: boolean;
}

export function childrenOf(element: Element): Iterable<Node> {
  if (OPAQUE.test(element.localName)) return [];
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open) {
    return [...element.children].filter((child) => child.localName === 'summary');
  }
  return (element.shadowRoot ?? element).childNodes;
}

export function isEditor(element: Element): boolean {
  return (
    element.hasAttribute('contenteditable') &&
    (element as HTMLElement).isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

export function isToggle(element: unknown): element is HTMLInputElement {
  return element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio');
}

function roleOf(element: Element, startsPointer: boolean): string {
  const role = element.localName === 'search' ? 'search' : (getRole(element)?.slice(0, 30) ?? '');
  if (CONTROL_ROLE.test(role)) return role;
  if (element.localName === 'input' || isEditor(element)) return 'textbox';
  if (/^(label|body|html)$/.test(element.localName) || /dialog|heading/.test(role)) return role;
  const invites =
    startsPointer || element.hasAttribute('onclick') || (!role && element.getAttribute('tabindex') === '0');
  return invites ? 'clickable' : role;
}

function toPageNode(element: Element, style: CSSStyleDeclaration, parent?: PageNode): PageNode {
  const hasPointer = style.cursor === 'pointer';
  const role = roleOf(element, hasPointer && !parent?.hasPointer);
  const isVisible = style.visibility === 'visible';
  return {
    element,
    parent,
    children: [],
    role,
    isControl: isVisible && CONTROL_ROLE.test(role),
    containsControl: false,
    isBlock: element.localName === 'br' || !/^(inline|contents|ruby)/.test(style.display),
    isVisible,
    isInert: !!parent?.isInert || element.hasAttribute('inert'),
    isMasked: isMasked(style),
    keepsSpaces: /^(pre|break-spaces)/.test(style.whiteSpace),
    hasPointer,
  };
}

function markContainers(control: PageNode): void {
  for (let at = control.parent; at && !at.containsControl; at = at.parent) at.containsControl = true;
}

/** A styled checkbox often hides its input, and then the label is what a person sees and clicks. */
function useLabelsForHiddenToggles(scan: Scan): void {
  for (const [control, [label]] of scan.labels) {
    const pageNode = label && scan.byElement.get(label);
    if (!pageNode || !isToggle(control) || scan.byElement.has(control) || isPrivate(control)) continue;
    Object.assign(pageNode, { element: control, role: roleOf(control, false), isControl: true });
    scan.byElement.set(control, pageNode);
    markContainers(pageNode);
  }
}

export function isInside(pageNode: PageNode, outer: PageNode): boolean {
  for (let at: PageNode | undefined = pageNode; at; at = at.parent) if (at === outer) return true;
  return false;
}

export function scanPage(): Scan {
  if (!globalThis.document) throw new Error('This tool needs a web page, and there is none here.');
  const top = document.documentElement;
  const root = toPageNode(top, getComputedStyle(top));
  const scan: Scan = { root, all: [], byElement: new Map(), labels: new Map(), shadowRoots: [], isCut: false };
  let count = 0;

  function enter(pageNode: PageNode, style: CSSStyleDeclaration, depth: number): void {
    const { element } = pageNode;
    if (pageNode.isVisible) {
      scan.all.push(pageNode);
      scan.byElement.set(element, pageNode);
    }
    if (pageNode.isControl) markContainers(pageNode);
    if (element.shadowRoot) scan.shadowRoots.push(element.shadowRoot);
    if (element.localName === 'dialog' && element.matches(':modal')) scan.modal = pageNode;
    const control = element instanceof HTMLLabelElement && element.control;
    if (control) scan.labels.get(control)?.push(element) ?? scan.labels.set(control, [element]);
    if (style.contentVisibility === 'hidden') return;

    const showsText = pageNode.isVisible && !pageNode.isMasked;
    for (const node of childrenOf(element)) {
      if (node instanceof Text && showsText) pageNode.children.push(node.data);
      if (!(node instanceof Element) || NOT_RENDERED.test(node.localName) || isPrivateRoot(node)) continue;
      if (depth >= MAX_DEPTH || ++count > MAX_ELEMENTS) {
        scan.isCut = true;
        return;
      }
      if (node instanceof HTMLInputElement && node.type === 'password') isSecret(node);
      const childStyle = getComputedStyle(node);
      if (childStyle.display === 'none') continue;
      const child = toPageNode(node, childStyle, pageNode);
      pageNode.children.push(child);
      enter(child, childStyle, depth + 1);
    }
  }

  if (!isPrivateRoot(top)) enter(root, getComputedStyle(top), 0);
  useLabelsForHiddenToggles(scan);
  return scan;
}
