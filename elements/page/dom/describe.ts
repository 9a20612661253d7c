import { nameOf, visibleText } from './names.js';
import { isPrivate, isSecret } from './privacy.js';
import { refOf } from './refs.js';
import { isEditor, isInside, isToggle, type PageNode, type Scan } from './scan.js';
import { clip, quote } from './text.js';

const MAX_OPTIONS = 12;

export function optionsOf(select: HTMLSelectElement): HTMLOptionElement[] {
  return [...select.options].filter((option) => !option.hidden && !isPrivate(option));
}

export function isDisabled({ element }: PageNode): boolean {
  return element.matches(':disabled, [aria-disabled=true]');
}

export function isBlocked(scan: Scan, pageNode: PageNode): boolean {
  return scan.modal ? !isInside(pageNode, scan.modal) : pageNode.isInert;
}

/** An address, without what it has in common with the page's. */
function shortUrl(href: string): string {
  const here = location.href.replace(/#.*/, '');
  if (href.startsWith(`${here}#`)) return href.slice(here.length);
  return href.startsWith(`${location.origin}/`) ? href.slice(location.origin.length) : href;
}

function describeValue(scan: Scan, pageNode: PageNode): string[] {
  const { element } = pageNode;
  if (isToggle(element)) return [element.checked ? 'checked' : 'unchecked'];
  if (element instanceof HTMLSelectElement) {
    const options = optionsOf(element);
    const chosen = options.filter((option) => option.selected).map((option) => option.label);
    const listed = options.slice(0, MAX_OPTIONS).map((option) => quote(option.label, 40));
    if (options.length > MAX_OPTIONS) listed.push(`${options.length - MAX_OPTIONS} more`);
    return [`value=${quote(chosen.join(', '))}`, `options=${listed.join('|')}`];
  }
  if (isEditor(element)) return [`value=${quote(visibleText(scan, pageNode))}`];
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return [];
  if (pageNode.role === 'button') return [];
  if (isSecret(element)) return ['secret'];
  const type = /^(text|textarea|search)$/.test(element.type) ? [] : [`type=${element.type}`];
  return [...type, `value=${quote(element.value)}`];
}

function describeState(pageNode: PageNode): string[] {
  const { element } = pageNode;
  const aria = (name: string): string | null => element.getAttribute(`aria-${name}`);
  const states = {
    checked: !isToggle(element) && aria('checked') === 'true',
    unchecked: !isToggle(element) && aria('checked') === 'false',
    pressed: aria('pressed') === 'true',
    selected: aria('selected') === 'true',
    current: (aria('current') ?? 'false') !== 'false',
    expanded: aria('expanded') === 'true' || element.matches('details[open] > summary'),
    collapsed: aria('expanded') === 'false' || element.matches('details:not([open]) > summary'),
    required: element.hasAttribute('required') || aria('required') === 'true',
    readonly: element.hasAttribute('readonly'),
    invalid: aria('invalid') === 'true',
    disabled: isDisabled(pageNode),
  };
  const facts = Object.entries(states).flatMap(([state, holds]) => (holds ? [state] : []));
  const level = !isSecret(element) && (aria('valuetext') ?? aria('valuenow'));
  return level ? [`value=${quote(level)}`, ...facts] : facts;
}

function label(scan: Scan, pageNode: PageNode): string {
  const name =
    nameOf(scan, pageNode) ||
    (pageNode.isControl || pageNode.containsControl ? '' : clip(visibleText(scan, pageNode), 60));
  return `${pageNode.role || 'text'} ${quote(name)} ref=${refOf(pageNode.element, name)}`;
}

/** `[button "Save" ref=ab1]` */
export const describeBriefly = (scan: Scan, pageNode: PageNode): string => `[${label(scan, pageNode)}]`;

/** Like `describeBriefly`, with its value, its state and where it leads. */
export function describe(scan: Scan, pageNode: PageNode): string {
  const { element } = pageNode;
  const href =
    element instanceof HTMLAnchorElement && element.href ? [`href=${clip(shortUrl(element.href), 100)}`] : [];
  return `[${[label(scan, pageNode), ...describeValue(scan, pageNode), ...describeState(pageNode), ...href].join(' ')}]`;
}

/** Like `describe`, with the text around it, which tells one row's "Delete" from the next. */
export function describeInPlace(scan: Scan, pageNode: PageNode): string {
  const own = visibleText(scan, pageNode);
  const name = nameOf(scan, pageNode);
  for (let at = pageNode.parent, level = 0; at && level < 5; at = at.parent, level++) {
    const around = visibleText(scan, at);
    if (around && around !== own && around !== name) return `${describe(scan, pageNode)} in ${quote(around, 80)}`;
  }
  return describe(scan, pageNode);
}

function pageTitle(): string {
  const title = document.querySelector('title');
  return title && isPrivate(title) ? '' : clip(document.title, 200);
}

export const pageUrl = (): string => clip(location.href, 500);

/** What a reader has to know before the content. */
export function pageHeader(scan: Scan): string {
  const lines = [`Page: ${quote(pageTitle())} ${pageUrl()}`];
  if (scan.modal) lines.push('A dialog is open. Only it is shown, and only it can be used until it closes.');
  if (scan.isCut) lines.push('[Cut: the page is too large or too deeply nested to read whole.]');
  return lines.join('\n');
}
