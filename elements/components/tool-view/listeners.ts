// What the user does to a view's elements, turned into inputs.
import type { ViewEvent, ViewInput } from '../../../core/view-wire.js';
import type { Control } from './control.js';
import type { Entry } from './outbox.js';

type Address = Pick<ViewInput, 'variable' | 'slot'>;

const KEYS: Partial<Record<ViewEvent, string>> = { enter: 'Enter', escape: 'Escape' };
const CLICKABLE = 'button, input, select, textarea, summary, label, option';
/** A role of "button" would take these out of their list or table. */
const STRUCTURAL = 'li, tr, td, th';

/** Lets the keyboard do what a click does, for an element that is no button. */
export function makeKeyboardOperable(element: Element, role: 'button' | 'link'): void {
  if (element.matches(CLICKABLE) || element.hasAttribute('tabindex')) return;
  element.setAttribute('tabindex', '0');
  if (!element.matches(`${STRUCTURAL}, [role]`)) element.setAttribute('role', role);
  element.addEventListener('keydown', (event) => {
    const { key, target } = event as KeyboardEvent;
    if (target !== element || !(key === 'Enter' || (key === ' ' && role === 'button'))) return;
    event.preventDefault();
    element.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true }));
  });
}

export function listenForEdits(control: Control, address: Address, send: (entry: Entry) => void): void {
  const { element } = control;
  let before: unknown;
  element.addEventListener('beforeinput', () => {
    before = control.read();
  });
  element.addEventListener(control.kind === 'form' ? 'arguments-change' : 'input', (event) => {
    const value = control.read();
    if (value === undefined) return;
    const { data, inputType } = event as InputEvent;
    const isTypedOn = inputType === 'insertText' && typeof before === 'string' && value === before + data;
    const isChoice = !['text', 'number', 'form'].includes(control.kind) || undefined;
    send({ input: { ...address, value, isChoice }, control, typedAfter: isTypedOn ? (before as string) : undefined });
  });
}

/** `isFirst` says whether no inner element has acted on this event. */
export function listenForAction(
  element: Element,
  event: ViewEvent,
  isFirst: (domEvent: Event) => boolean,
  act: (value: unknown) => void,
): void {
  const key = KEYS[event];
  const isFormEdit = element.localName === 'tool-form' && (event === 'change' || event === 'input');
  const type = key ? 'keydown' : isFormEdit ? 'arguments-change' : event;
  if (event === 'click') makeKeyboardOperable(element, 'button');
  // It would submit the form around it as well.
  if (event === 'click' && element.matches('button:not([type])')) element.setAttribute('type', 'button');
  element.addEventListener(type, (domEvent) => {
    const { key: pressed, shiftKey, isComposing } = domEvent as KeyboardEvent;
    if ((key && (pressed !== key || shiftKey || isComposing)) || !isFirst(domEvent)) return;
    if (key) domEvent.preventDefault();
    const { type: kind, checked, value } = domEvent.target as HTMLInputElement;
    act(kind === 'checkbox' ? checked : typeof value === 'string' || isFormEdit ? value : undefined);
  });
}
