import { isPrivate } from './privacy.js';

export function focusedElement(): Element {
  let element = document.activeElement ?? document.documentElement;
  while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** Returns whether the element took the focus. */
export function focus(element: Element): boolean {
  const before = focusedElement();
  if (before === element) return true;
  // Such a host hands the focus to whatever comes first inside it, which may be private.
  if (element.shadowRoot?.delegatesFocus) return false;
  if (element instanceof HTMLLabelElement && element.control && isPrivate(element.control)) return false;
  let hasFired = false;
  const handleFocus = (): void => {
    hasFired = true;
  };
  element.addEventListener('focus', handleFocus);
  (element as HTMLElement).focus?.({ preventScroll: true });
  element.removeEventListener('focus', handleFocus);
  if (focusedElement() !== element) return false;
  if (hasFired) return true;
  // A tab in the background fires no focus events, and forms validate and open their menus on them.
  const fire = (target: Element, type: string, bubbles: boolean): boolean =>
    isPrivate(target) || target.dispatchEvent(new FocusEvent(type, { bubbles, composed: true }));
  fire(before, 'blur', false);
  fire(before, 'focusout', true);
  fire(element, 'focus', false);
  fire(element, 'focusin', true);
  return true;
}

export function scrollIntoView(element: Element, block: ScrollLogicalPosition = 'nearest'): void {
  element.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
}
