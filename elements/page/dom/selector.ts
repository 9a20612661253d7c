import type { PageNode, Scan } from './scan.js';
import { quote } from './text.js';

/** The roles whose value is the page's, not something that the user typed. */
const CHOICE = /^(button|checkbox|radio|switch|option|tab|menuitem\w*)$/;
const ATTRIBUTE_TEST = /\[[\w\s-]+(?:[~|^$*]?=\s*(?:"[^"\\\n]*"|'[^'\\\n]*'|[\w-]+)(?:\s+[is])?\s*)?\]/g;
const HARMLESS_PSEUDO =
  /:(?:nth-(?:last-)?(?:child|of-type)\((?:[\dn\s+-]+|odd|even)\)|(?:first|last|only)-(?:child|of-type)|checked|disabled|enabled|focus|not\(|is\()/g;

/**
 * A selector may test only an element and its ancestors. With `:has()` or a sibling combinator, whether it matches
 * would spell out a private element's attributes letter by letter.
 */
export function select(scan: Scan, selector: string): PageNode[] {
  const rest = selector
    .replace(ATTRIBUTE_TEST, '')
    .replace(/\\[:/.]/g, '')
    .replace(HARMLESS_PSEUDO, '');
  if (!/^[\p{L}\p{N}_\s#.>,*)-]*$/u.test(rest)) {
    throw new Error(
      `The selector ${quote(selector)} is not supported. Use tags, #ids, .classes, [attributes], ">", ":not()" and ":nth-child()", or find the element by its text.`,
    );
  }
  // React copies a password into the `value` attribute, and so may a component that wraps the field.
  const afterValue = /\[[^\]=]*value[^\]]*\](.*)/is.exec(selector)?.[1];
  if (afterValue?.trim()) throw new Error('A test of a value has to come last in a selector.');
  try {
    scan.root.element.matches(selector);
  } catch {
    throw new Error(`${quote(selector)} is not a valid CSS selector.`);
  }
  return scan.all.filter(
    ({ element, role }) => (afterValue === undefined || CHOICE.test(role)) && element.matches(selector),
  );
}
