// What no tool may read or operate.
import { TAGS } from '../../tags.js';

/** Known by tag, because an extension's content script cannot see the page's custom element classes. */
const OWN_PREFIX = /^(toolbay|(web)?mcp)-/;
const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-number|cc-csc/i;
const SECRET_NAME = /passw(or)?d|passphrase|pwd/i;

/** So that pressing "Show password" does not make one readable. */
const seenAsPassword = new WeakSet<Element>();

/** The parent as the page is rendered: through slots and shadow roots. */
function parentOf(element: Element): Element | null {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null;
}

export function isPrivateRoot(element: Element): boolean {
  const tag = element.localName;
  if (element.hasAttribute('data-toolbay-private')) return true;
  // The provider wraps the page's own content.
  return tag.includes('-') && tag !== 'toolbay-provider' && (TAGS.includes(tag) || OWN_PREFIX.test(tag));
}

export function isPrivate(element: Element): boolean {
  for (let at: Element | null = element; at; at = parentOf(at)) if (isPrivateRoot(at)) return true;
  return false;
}

export function isMasked(style: CSSStyleDeclaration): boolean {
  return !['', 'none'].includes(style.getPropertyValue('-webkit-text-security'));
}

/** A field that may be typed in, but whose value is never read. */
export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  if (element.type === 'password') seenAsPassword.add(element);
  if (seenAsPassword.has(element)) return true;
  if (/^(checkbox|radio|submit|button|reset|image)$/.test(element.type)) return false;
  return (
    SECRET_AUTOCOMPLETE.test(element.getAttribute('autocomplete') ?? '') ||
    SECRET_NAME.test(`${element.name} ${element.id}`) ||
    isMasked(getComputedStyle(element))
  );
}

/** Refuses an element whose click the browser would pass on to something private: a label's, or a button's. */
export function refuseIndirectAccess(element: Element): void {
  for (let at: Element | null = element; at; at = parentOf(at)) {
    const reached: unknown[] = [at];
    if (at instanceof HTMLLabelElement) reached.push(at.control);
    if (at instanceof HTMLButtonElement || at instanceof HTMLInputElement) {
      reached.push(at.form, at.popoverTargetElement, (at as { commandForElement?: Element }).commandForElement);
    }
    if (reached.some((other) => other instanceof Element && (other === at ? isPrivateRoot(other) : isPrivate(other)))) {
      throw new Error('That would operate a part of the page that only the user may operate. Ask the user to do it.');
    }
  }
}
