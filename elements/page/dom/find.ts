// Finds the one element that a model means, or says what it could have meant.
import { describe, describeInPlace, isBlocked, isDisabled, mention } from './describe.js';
import { refuseIndirectReach } from './fence.js';
import { fold, hasWords, nearest } from './likeness.js';
import { aliasesOf, visibleText } from './names.js';
import { formerRefOf, lastRefOf } from './refs.js';
import { isEditor, type Scan, type Seen } from './scan.js';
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

/** What the tool is after: any control, a field to fill, or anything that is drawn. */
export type Kind = 'control' | 'field' | 'element';

export const hasTarget = ({ text, ref, selector }: Target): boolean => !!(text || ref || selector);

export function isField({ element, role, isControl }: Seen): boolean {
  if (isEditor(element)) return true;
  return isControl && /^(textbox|searchbox|combobox|listbox|slider|spinbutton|checkbox|radio|switch)$/.test(role);
}

function holdsText(seen: Seen): boolean {
  return seen.children.some((child) => typeof child === 'string' && /\S/.test(child));
}

function controlAround(seen: Seen): Seen | undefined {
  for (let at: Seen | undefined = seen; at; at = at.parent) if (at.isControl) return at;
  return undefined;
}

/** Of a match inside a match, the inner one is meant. */
function innermost(matches: Seen[]): Seen[] {
  const outer = new Set<Seen>();
  for (const match of matches) for (let at = match.parent; at && !outer.has(at); at = at.parent) outer.add(at);
  return matches.filter((match) => !outer.has(match));
}

function matchText(scan: Scan, pool: Seen[], { text = '', match, selector, role }: Target, kind: Kind): Seen[] {
  const wanted = fold(text);
  const whole = (name: string): boolean => name === wanted;
  const part = (name: string): boolean => (match === 'part' ? name.includes(wanted) : hasWords(name, wanted));
  const named = (list: Seen[], namesOf: (seen: Seen) => string[]) =>
    list.map((seen) => ({ seen, names: namesOf(seen).map(fold) }));
  const passing = (list: ReturnType<typeof named>, test: (name: string) => boolean): Seen[] =>
    test === part && match === 'whole' ? [] : list.filter(({ names }) => names.some(test)).map(({ seen }) => seen);

  const isNamed = (seen: Seen): boolean => (kind === 'field' ? isField(seen) : seen.isControl || !!(selector || role));
  const controls = named(pool.filter(isNamed), (seen) => aliasesOf(scan, seen));
  const exact = passing(controls, whole);
  if (exact.length > 0 && kind !== 'element') return exact;
  // "Cart" is all that "Cart (2)" is called.
  const counted = passing(controls, (name) => match !== 'whole' && name.replace(/ ?\(?\d+\)?$/, '') === wanted);
  const partial = counted.length > 0 ? counted : passing(controls, part);
  if (kind === 'field' || (kind === 'control' && partial.length > 0)) return partial;

  const ownText = (seen: Seen): string => seen.children.filter((child) => typeof child === 'string').join(' ');
  const texts = named(pool.filter(holdsText), (seen) => [visibleText(scan, seen), ownText(seen)]);
  const exactTexts = passing(texts, whole);
  const headings = exactTexts.filter((seen) => seen.role === 'heading');
  const isLoose = kind === 'element' || match === 'part';
  // A sentence that mentions "login" is a place to scroll to, but nothing to click.
  const tiers = [headings, exact, exactTexts, partial, isLoose ? passing(texts, part) : []];
  return tiers.find((tier) => tier.length > 0) ?? [];
}

function miss(scan: Scan, target: Target, kind: Kind): Error {
  const { text, selector, role } = target;
  const usable = scan.all.filter(
    (seen) =>
      (kind === 'field' ? isField(seen) : seen.isControl || (kind === 'element' && seen.role === 'heading')) &&
      !isBlocked(scan, seen),
  );
  const near = nearest(usable, text ?? selector ?? '', (seen) => aliasesOf(scan, seen), MAX_CANDIDATES);
  const asked = [text && quote(text), selector && `the selector ${quote(selector)}`].filter(Boolean).join(' and ');
  const advice = near.length > 0 ? 'The nearest are below. To use one, pass its ref.' : `The page shows no ${kind}s.`;
  const lines = near.map((seen) => describe(scan, seen));
  return new Error([`No visible ${role ?? kind} matches ${asked}. ${advice}`, ...lines].join('\n'));
}

function byRef(scan: Scan, ref: string): Seen {
  const seen = scan.all.find(({ element }) => lastRefOf(element) === ref || formerRefOf(element) === ref);
  if (!seen) throw new Error(`Nothing on the page has the ref ${quote(ref)} now. Read the page again for fresh refs.`);
  const now = mention(scan, seen);
  if (lastRefOf(seen.element) !== ref) throw new Error(`The element ${ref} has changed, and is now ${now}.`);
  return seen;
}

function matchesOf(scan: Scan, target: Target, kind: Kind): Seen[] {
  const { text, selector, role } = target;
  const pool = (selector ? select(scan, selector) : scan.all).filter((seen) => !role || seen.role === role);
  return text ? innermost(matchText(scan, pool, target, kind)) : pool;
}

/** Every match, and at least one. */
export function findAll(scan: Scan, target: Target, kind: Kind): [Seen, ...Seen[]] {
  if (!hasTarget(target)) throw new Error(`Say which ${kind}: by its words, its ref or a selector.`);
  const [first, ...rest] = target.ref ? [byRef(scan, target.ref)] : matchesOf(scan, target, kind);
  if (!first) throw miss(scan, target, kind);
  return [first, ...rest];
}

function leadToOnePlace(matches: Seen[]): boolean {
  const places = new Set(matches.map(({ element }) => element instanceof HTMLAnchorElement && element.href));
  const [place] = places;
  // `href="#"` and `javascript:` leave the real work to each link's own handler.
  return places.size === 1 && !!place && /^http.*[^#!]$/.test(place) && place !== location.href;
}

export function findOne(scan: Scan, target: Target, kind: Kind): Seen {
  const found = findAll(scan, target, kind);
  const reachable = found.filter((seen) => !isBlocked(scan, seen));
  const matches = reachable.length > 0 ? reachable : found;
  if (matches.length === 1 || leadToOnePlace(matches)) return matches[0] as Seen;
  const lines = matches.slice(0, MAX_CANDIDATES).map((seen) => describeInPlace(scan, seen));
  if (matches.length > lines.length) lines.push(`[Cut: ${matches.length - lines.length} more.]`);
  throw new Error([`${matches.length} ${kind}s match, so nothing was done. Pass the ref of one:`, ...lines].join('\n'));
}

/** The same, for a tool that goes on to operate it. */
export function findUsable(scan: Scan, target: Target, kind: Kind): Seen {
  const seen = findOne(scan, target, kind);
  if (isBlocked(scan, seen))
    throw new Error(`${mention(scan, seen)} cannot be used now: a dialog or the page blocks it.`);
  refuseIndirectReach(seen.element);
  const control = controlAround(seen);
  if (control && isDisabled(control)) throw new Error(`${mention(scan, control)} is disabled.`);
  return seen;
}
