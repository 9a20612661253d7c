import { click } from './click.js';
import { describeBriefly, optionsOf } from './describe.js';
import { focus, scrollIntoView } from './focus.js';
import { fold, hasWords, nearest } from './fuzzy-match.js';
import { isPrivateRoot, isSecret, refuseIndirectAccess } from './privacy.js';
import { isEditor, isToggle, type PageNode, type Scan } from './scan.js';
import { quote } from './text.js';

export type TextField = HTMLInputElement | HTMLTextAreaElement;

const FORMATS: Record<string, string> = {
  number: '12.5',
  range: 'a number within its range',
  date: '2025-12-31',
  time: '23:59',
  'datetime-local': '2025-12-31T23:59',
  month: '2025-12',
  week: '2025-W52',
  color: '#00ff00',
};

export function isTextField(element: Element): element is TextField {
  if (element instanceof HTMLTextAreaElement) return true;
  return element instanceof HTMLInputElement && !/^(checkbox|radio|submit|reset|button|image|file)$/.test(element.type);
}

const inputEvent = (type: string, inputType: string, data: string | null): InputEvent =>
  new InputEvent(type, { inputType, data, bubbles: true, composed: true, cancelable: type === 'beforeinput' });

/** Returns false when the page refuses the edit. */
export function setValue(field: TextField, value: string, data: string): boolean {
  const inputType = data ? 'insertText' : 'deleteContentBackward';
  if (!field.dispatchEvent(inputEvent('beforeinput', inputType, data || null))) return false;
  // React shadows `value` on the element, and ignores an event after a write that it saw.
  Reflect.set(
    (field instanceof HTMLInputElement ? HTMLInputElement : HTMLTextAreaElement).prototype,
    'value',
    value,
    field,
  );
  field.dispatchEvent(inputEvent('input', inputType, data || null));
  return true;
}

export function dispatchChange(field: Element): void {
  if (field instanceof HTMLSelectElement) field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** The browser would empty the field, or pick another value, silently. */
function fitsType(field: TextField, value: string): boolean {
  if (!value || !FORMATS[field.type]) return true;
  const trial = field.cloneNode() as TextField;
  trial.value = value;
  if (field.type === 'range') return Number(trial.value) === Number(value);
  return field.type === 'color' ? trial.value === value.toLowerCase() : trial.value !== '';
}

function fillText(field: TextField, name: string, text: string, append: boolean): string {
  if (field.readOnly) throw new Error(`${name} is read-only.`);
  // Whether the joined text fits would give away the secret's length.
  if (append && isSecret(field)) throw new Error(`${name} holds a secret, which can be replaced but not added to.`);
  const value = append ? field.value + text : text;
  if (field.maxLength >= 0 && value.length > field.maxLength) {
    throw new Error(`${name} takes at most ${field.maxLength} characters, not ${value.length}.`);
  }
  if (!fitsType(field, value)) throw new Error(`${name} takes a value like ${FORMATS[field.type]}.`);
  focus(field);
  // Suggestion lists often listen for keys, not for input.
  const key = { key: 'Unidentified', bubbles: true, composed: true };
  field.dispatchEvent(new KeyboardEvent('keydown', key));
  if (!setValue(field, value, text)) throw new Error(`The page refused the text for ${name}.`);
  field.dispatchEvent(new KeyboardEvent('keyup', key));
  dispatchChange(field);
  return `${value ? 'Filled' : 'Emptied'} ${name}.`;
}

function choose(select: HTMLSelectElement, name: string, text: string, append: boolean): string {
  const options = optionsOf(select).filter((option) => !option.matches(':disabled'));
  const wanted = fold(text);
  const partial = options.filter((option) => hasWords(fold(option.label), wanted));
  const option =
    options.find(({ label }) => fold(label) === wanted) ??
    options.find(({ value }) => value === text) ??
    (partial.length === 1 ? partial[0] : undefined);
  if (!option) {
    const near = nearest(options, text, ({ label }) => [label], 12).map(({ label }) => quote(label, 80));
    throw new Error(`${name} has no single option ${quote(text)}. The nearest: ${near.join(', ') || 'none'}.`);
  }
  focus(select);
  if (!append) select.selectedIndex = -1;
  option.selected = true;
  dispatchChange(select);
  return `Chose ${quote(option.label)} in ${name}.`;
}

function setChecked({ element, role }: PageNode, name: string, text: string): string {
  const wanted = /^(true|on|yes|checked|1)$/i.test(text);
  if (!wanted && !/^(false|off|no|unchecked|0)$/i.test(text)) throw new Error(`${name} takes "true" or "false".`);
  const isChecked = isToggle(element) ? element.checked : element.getAttribute('aria-checked') === 'true';
  if (isChecked === wanted) return `${name} was already ${wanted ? 'checked' : 'unchecked'}.`;
  if (role === 'radio' && !wanted) throw new Error(`To uncheck ${name}, check another of its group.`);
  click(element);
  return `Clicked ${name} to ${wanted ? 'check' : 'uncheck'} it.`;
}

/** Edits at the caret. Rich editors take `beforeinput` and do the edit themselves. */
export function edit(editor: Element, inputType: string, command: string, text?: string): void {
  if ([...editor.querySelectorAll('*')].some(isPrivateRoot))
    throw new Error('Part of that text is for the user alone to edit.');
  // `execCommand` writes wherever the focus is, so it has to be here, also after the page's listeners have run.
  const requireFocus = (): void => {
    if (!focus(editor)) throw new Error('The editor cannot take the focus now. Something may be open above it.');
  };
  requireFocus();
  if (!editor.dispatchEvent(inputEvent('beforeinput', inputType, text ?? null))) return;
  requireFocus();
  document.execCommand(command, false, text);
}

function fillEditor(editor: Element, name: string, text: string, append: boolean): string {
  if (focus(editor)) {
    getSelection()?.selectAllChildren(editor);
    if (append) getSelection()?.collapseToEnd();
    // Editors that keep their own selection would learn of this one too late.
    document.dispatchEvent(new Event('selectionchange'));
  }
  if (text) edit(editor, 'insertText', 'insertText', text);
  else if (!append) edit(editor, 'deleteContentBackward', 'delete');
  return `Filled ${name}.`;
}

/** Gives any kind of field a value, and says what it did. */
export function fill(scan: Scan, pageNode: PageNode, text: string, append = false): string {
  const { element, role } = pageNode;
  const name = describeBriefly(scan, pageNode);
  refuseIndirectAccess(element);
  scrollIntoView(element);
  if (isTextField(element)) return fillText(element, name, text, append);
  if (element instanceof HTMLSelectElement) return choose(element, name, text, append);
  if (isToggle(element) || /^(checkbox|radio|switch)$/.test(role)) return setChecked(pageNode, name, text);
  if (isEditor(element)) return fillEditor(element, name, text, append);
  if (element.matches('input[type=file]')) throw new Error('Only the user can choose a file.');
  throw new Error(`${name} takes no text. If it opens a list, click it and then click an option.`);
}
