// Finds the one element that a model means, or says what it could have meant.
import { describe, describeBriefly, describeInPlace, isBlocked, isDisabled } from './describe.js';
import { fold, hasWords, nearest } from './fuzzy-match.js';
import { aliasesOf, visibleText } from './names.js';
import { refuseIndirectAccess } from './privacy.js';
import { formerRefOf, lastRefOf } from './refs.js';
import { isEditor, type PageNode, type Scan } from './scan.js';
import { select } from './selector.js';
import { quote } from './text.js';

const MAX_CANDIDATES = 8;

export interface Target {
  text?: string;
  ref?: string;
  selector?: string;
  role?: string;
  /** How `text` has to match. By default the whole name, or failing that, whole words of it. */
  match?: 'whole' | 'part';
}

/** What the tool looks for: any control, a field to fill, or anything that is rendered. */
export type Kind = 'control' | 'field' | 'element';

export const hasTarget = ({ text, ref, selector }: Target): boolean => !!(text || ref || selector);

export function isField({ element, role, isControl }: PageNode): boolean {
  if (isEditor(element)) return true;
  return isControl && /^(textbox|searchbox|combobox|listbox|slider|spinbutton|checkbox|radio|switch)$/.test(role);
}

function containsText(pageNode: PageNode): boolean {
  return pageNode.children.some((child) => typeof child === 'string' && /\S/.test(child));
}

function controlAround(pageNode: PageNode): PageNode | undefined {
  for (let at: PageNode | undefined = pageNode; at; at = at.parent) if (at.isControl) return at;
  return undefined;
}

/** When one match contains another, only the inner one is kept. */
function innermost(matches: PageNode[]): PageNode[] {
  const outer = new Set<PageNode>();
  for (const match of matches) for (let at = match.parent; at && !outer.has(at); at = at.parent) outer.add(at);
  return matches.filter((match) => !outer.has(match));
}

function matchText(scan: Scan, pool: PageNode[], { text = '', match, selector, role }: Target, kind: Kind): PageNode[] {
  const wanted = fold(text);
  const whole = (name: string): boolean => name === wanted;
  const part = (name: string): boolean => (match === 'part' ? name.includes(wanted) : hasWords(name, wanted));
  const named = (list: PageNode[], namesOf: (pageNode: PageNode) => string[]) =>
    list.map((pageNode) => ({ pageNode, names: namesOf(pageNode).map(fold) }));
  const passing = (list: ReturnType<typeof named>, test: (name: string) => boolean): PageNode[] =>
    test === part && match === 'whole'
      ? []
      : list.filter(({ names }) => names.some(test)).map(({ pageNode }) => pageNode);

  const isNamed = (pageNode: PageNode): boolean =>
    kind === 'field' ? isField(pageNode) : pageNode.isControl || !!(selector || role);
  const controls = named(pool.filter(isNamed), (pageNode) => aliasesOf(scan, pageNode));
  const exact = passing(controls, whole);
  if (exact.length > 0 && kind !== 'element') return exact;
  // A count is ignored, so "Cart" matches "Cart (2)".
  const counted = passing(controls, (name) => match !== 'whole' && name.replace(/ ?\(?\d+\)?$/, '') === wanted);
  const partial = counted.length > 0 ? counted : passing(controls, part);
  if (kind === 'field' || (kind === 'control' && partial.length > 0)) return partial;

  const ownText = (pageNode: PageNode): string =>
    pageNode.children.filter((child) => typeof child === 'string').join(' ');
  const texts = named(pool.filter(containsText), (pageNode) => [visibleText(scan, pageNode), ownText(pageNode)]);
  const exactTexts = passing(texts, whole);
  const headings = exactTexts.filter((pageNode) => pageNode.role === 'heading');
  const isLoose = kind === 'element' || match === 'part';
  // A sentence that mentions "login" is a place to scroll to, but nothing to click.
  const tiers = [headings, exact, exactTexts, partial, isLoose ? passing(texts, part) : []];
  return tiers.find((tier) => tier.length > 0) ?? [];
}

function notFoundError(scan: Scan, target: Target, kind: Kind): Error {
  const { text, selector, role } = target;
  const usable = scan.all.filter(
    (pageNode) =>
      (kind === 'field'
        ? isField(pageNode)
        : pageNode.isControl || (kind === 'element' && pageNode.role === 'heading')) && !isBlocked(scan, pageNode),
  );
  const near = nearest(usable, text ?? selector ?? '', (pageNode) => aliasesOf(scan, pageNode), MAX_CANDIDATES);
  const asked = [text && quote(text), selector && `the selector ${quote(selector)}`].filter(Boolean).join(' and ');
  const advice = near.length > 0 ? 'The nearest are below. To use one, pass its ref.' : `The page shows no ${kind}s.`;
  const lines = near.map((pageNode) => describe(scan, pageNode));
  return new Error([`No visible ${role ?? kind} matches ${asked}. ${advice}`, ...lines].join('\n'));
}

function byRef(scan: Scan, ref: string): PageNode {
  const pageNode = scan.all.find(({ element }) => lastRefOf(element) === ref || formerRefOf(element) === ref);
  if (!pageNode)
    throw new Error(`Nothing on the page has the ref ${quote(ref)} now. Read the page again for fresh refs.`);
  const now = describeBriefly(scan, pageNode);
  if (lastRefOf(pageNode.element) !== ref) throw new Error(`The element ${ref} has changed, and is now ${now}.`);
  return pageNode;
}

function matchesOf(scan: Scan, target: Target, kind: Kind): PageNode[] {
  const { text, selector, role } = target;
  const pool = (selector ? select(scan, selector) : scan.all).filter((pageNode) => !role || pageNode.role === role);
  return text ? innermost(matchText(scan, pool, target, kind)) : pool;
}

/** Every match, and at least one. */
export function findAll(scan: Scan, target: Target, kind: Kind): [PageNode, ...PageNode[]] {
  if (!hasTarget(target)) throw new Error(`Say which ${kind}: by its words, its ref or a selector.`);
  const [first, ...rest] = target.ref ? [byRef(scan, target.ref)] : matchesOf(scan, target, kind);
  if (!first) throw notFoundError(scan, target, kind);
  return [first, ...rest];
}

function linkToOneUrl(matches: PageNode[]): boolean {
  const places = new Set(matches.map(({ element }) => element instanceof HTMLAnchorElement && element.href));
  const [place] = places;
  // `href="#"` and `javascript:` leave the real work to each link's own handler.
  return places.size === 1 && !!place && /^http.*[^#!]$/.test(place) && place !== location.href;
}

export function findOne(scan: Scan, target: Target, kind: Kind): PageNode {
  const found = findAll(scan, target, kind);
  const reachable = found.filter((pageNode) => !isBlocked(scan, pageNode));
  const matches = reachable.length > 0 ? reachable : found;
  if (matches.length === 1 || linkToOneUrl(matches)) return matches[0] as PageNode;
  const lines = matches.slice(0, MAX_CANDIDATES).map((pageNode) => describeInPlace(scan, pageNode));
  if (matches.length > lines.length) lines.push(`[Cut: ${matches.length - lines.length} more.]`);
  throw new Error([`${matches.length} ${kind}s match, so nothing was done. Pass the ref of one:`, ...lines].join('\n'));
}

/** Like `findOne`, but it also refuses an element that is blocked, private or disabled. */
export function findUsable(scan: Scan, target: Target, kind: Kind): PageNode {
  const pageNode = findOne(scan, target, kind);
  if (isBlocked(scan, pageNode))
    throw new Error(`${describeBriefly(scan, pageNode)} cannot be used now: a dialog or the page blocks it.`);
  refuseIndirectAccess(pageNode.element);
  const control = controlAround(pageNode);
  if (control && isDisabled(control)) throw new Error(`${describeBriefly(scan, control)} is disabled.`);
  return pageNode;
}
