// A browser does nothing by itself for a key that a script sends, so the usual effects are done here.
import { click } from './click.js';
import { describeBriefly, isBlocked, isDisabled, optionsOf } from './describe.js';
import { dispatchChange, edit, isTextField, setValue, type TextField } from './fill.js';
import { focus, scrollIntoView } from './focus.js';
import { isPrivate, isSecret, refuseIndirectAccess } from './privacy.js';
import { isEditor, isToggle, type Scan } from './scan.js';
import { type Direction, scrollPane } from './scroll.js';
import { quote } from './text.js';

/** With their legacy codes, which many pages still test. */
const NAMED_KEYS: Record<string, number> = {
  Enter: 13,
  Tab: 9,
  Escape: 27,
  Space: 32,
  Backspace: 8,
  Delete: 46,
  Home: 36,
  End: 35,
  PageUp: 33,
  PageDown: 34,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
};
const ALIASES: Record<string, string> = {
  esc: 'escape',
  return: 'enter',
  ' ': 'space',
  up: 'arrowup',
  down: 'arrowdown',
  left: 'arrowleft',
  right: 'arrowright',
};
const SCROLLS: Record<string, Direction> = { PageUp: 'up', PageDown: 'down', Home: 'top', End: 'bottom' };

export type Keystroke = KeyboardEventInit & { key: string };

/** Reads "Enter", "a" or "Control+Shift+k". */
export function parseKeystroke(text: string): Keystroke {
  const [, held = '', last = ''] = /^((?:(?:control|ctrl|shift|alt|meta|cmd)\+)*)(.+)$/is.exec(text) ?? [];
  const lower = last.toLowerCase();
  const named = Object.keys(NAMED_KEYS).find((name) => name.toLowerCase() === (ALIASES[lower] ?? lower));
  const functionKey = Number(/^f([1-9]|1[0-2])$/.exec(lower)?.[1]);
  if (!named && !functionKey && [...last].length !== 1) {
    throw new Error(
      `${quote(text)} is not a key. Use one character, F1 to F12, or ${Object.keys(NAMED_KEYS).join(', ')}, after any of Control+, Shift+, Alt+ and Meta+.`,
    );
  }
  const upper = last.toUpperCase();
  const row = /^[a-z]$/.test(lower) ? 'Key' : /^\d$/.test(last) ? 'Digit' : '';
  const keyCode = named ? NAMED_KEYS[named] : functionKey ? 111 + functionKey : row ? upper.charCodeAt(0) : 0;
  return {
    key: named === 'Space' ? ' ' : (named ?? (functionKey ? upper : last)),
    code: named ?? (row || functionKey ? row + upper : ''),
    keyCode,
    which: keyCode,
    ctrlKey: /control|ctrl/i.test(held),
    shiftKey: /shift/i.test(held),
    altKey: /alt/i.test(held),
    metaKey: /meta|cmd/i.test(held),
  };
}

function tab(scan: Scan, from: Element, backwards: boolean): string {
  const indexOf = (element: Element): number => (isEditor(element) ? 0 : (element as HTMLElement).tabIndex);
  const order = scan.all
    .filter(
      (pageNode) =>
        pageNode.element === from ||
        (indexOf(pageNode.element) >= 0 && !isDisabled(pageNode) && !isBlocked(scan, pageNode)),
    )
    .sort((a, b) => (Math.max(0, indexOf(a.element)) || 32_768) - (Math.max(0, indexOf(b.element)) || 32_768));
  if (backwards) order.reverse();
  const next = order.findIndex(({ element }) => element === from) + 1;
  const landed = [...order.slice(next), ...order.slice(0, next)].find(({ element }) => focus(element));
  if (!landed) return 'Nothing else takes the focus.';
  scrollIntoView(landed.element);
  return `The focus is on ${describeBriefly(scan, landed)}.`;
}

function submitFrom({ form }: HTMLInputElement): void {
  if (!form) return;
  const root = form.getRootNode() as ParentNode;
  const buttons = root.querySelectorAll<HTMLButtonElement>('button, input[type=submit], input[type=image]');
  const button = [...buttons].find((other) => other.form === form && /submit|image/.test(other.type));
  if (!button) return void HTMLFormElement.prototype.requestSubmit.call(form);
  refuseIndirectAccess(button);
  button.click();
}

function dismiss(scan: Scan): void {
  const popover = scan.all.findLast(({ element }) => element.matches('[popover]:not([popover=manual]):popover-open'));
  if (popover) return void (popover.element as HTMLElement).hidePopover();
  const dialog = scan.modal?.element as HTMLDialogElement | undefined;
  if (dialog?.dispatchEvent(new Event('cancel', { cancelable: true }))) dialog.close();
}

function typeKey(field: TextField, key: string): void {
  const deletes = key === 'Backspace' || key === 'Delete';
  if (field.readOnly || !(deletes || [...key].length === 1)) return;
  // A secret is emptied at once. If it were deleted key by key, the page's reactions would give it away.
  if (isSecret(field) && deletes) return void setValue(field, '', '');
  const { value } = field;
  let before = value.slice(0, field.selectionStart ?? value.length);
  let after = value.slice(field.selectionEnd ?? value.length);
  if (deletes && before.length + after.length === value.length) {
    if (key === 'Backspace') before = [...before].slice(0, -1).join('');
    else after = [...after].slice(1).join('');
  }
  const typed = deletes ? '' : key;
  const next = before + typed + after;
  if (!deletes && field.maxLength >= 0 && next.length > field.maxLength) return;
  const caret = before.length + typed.length;
  if (setValue(field, next, typed) && field.selectionStart !== null) field.setSelectionRange(caret, caret);
}

function editKey(editor: Element, key: string): void {
  if (key === 'Enter') edit(editor, 'insertParagraph', 'insertParagraph');
  else if (key === 'Backspace') edit(editor, 'deleteContentBackward', 'delete');
  else if (key === 'Delete') edit(editor, 'deleteContentForward', 'forwardDelete');
  else if ([...key].length === 1) edit(editor, 'insertText', 'insertText', key);
}

function stepOption(select: HTMLSelectElement, step: number): void {
  const options = optionsOf(select).filter((option) => option.selected || !option.matches(':disabled'));
  const next = options[options.findIndex((option) => option.selected) + step];
  if (!next) return;
  select.selectedIndex = next.index;
  dispatchChange(select);
}

function doDefault(scan: Scan, element: Element, { key, shiftKey }: Keystroke): string | undefined {
  const isButton = element.matches(
    'button, summary, input:is([type=submit], [type=button], [type=reset], [type=image])',
  );
  if (key === 'Tab') return tab(scan, element, !!shiftKey);
  if (key === 'Escape') dismiss(scan);
  else if (key === 'Enter' && (isButton || element.matches('a[href]'))) click(element);
  else if (key === ' ' && (isButton || isToggle(element))) click(element);
  else if (key === 'Enter' && element instanceof HTMLInputElement) submitFrom(element);
  else if (isTextField(element)) typeKey(element, key === 'Enter' ? '\n' : key);
  else if (isEditor(element)) editKey(element, key);
  else if (element instanceof HTMLSelectElement && /^Arrow(Up|Down)$/.test(key))
    stepOption(element, key === 'ArrowUp' ? -1 : 1);
  else if (SCROLLS[key]) return scrollPane(scan, scan.byElement.get(element), SCROLLS[key]);
  return undefined;
}

/** Returns a sentence about an effect that the page's text would not show, or ''. */
export function press(scan: Scan, element: Element, stroke: Keystroke): string {
  if (isPrivate(element)) {
    throw new Error('The focus is in a part of the page that only the user may operate. Name an element for the key.');
  }
  refuseIndirectAccess(element);
  const fire = (type: string, more?: KeyboardEventInit): boolean =>
    element.dispatchEvent(
      new KeyboardEvent(type, { ...stroke, ...more, bubbles: true, cancelable: true, composed: true }),
    );
  const charCode = stroke.key === 'Enter' ? 13 : [...stroke.key].length === 1 ? stroke.key.codePointAt(0) : 0;
  const isShortcut = stroke.ctrlKey || stroke.altKey || stroke.metaKey;
  const proceeds = fire('keydown') && !isShortcut && (!charCode || fire('keypress', { charCode, keyCode: charCode }));
  try {
    return (proceeds && doDefault(scan, element, stroke)) || '';
  } finally {
    fire('keyup');
  }
}
