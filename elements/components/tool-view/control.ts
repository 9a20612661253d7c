import { canonicalJson } from '../../../core/canonical-json.js';

type Field = HTMLInputElement & Pick<HTMLSelectElement, 'options' | 'selectedOptions'>;

const SHOWN_DIGITS = 14;

const textOf = (value: unknown): string => (value === null || value === undefined ? '' : String(value));

/** A table comes as JSON. */
function tableOf(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : undefined;
  } catch {
    return undefined;
  }
}

/** Lua keeps no null, and cannot tell an empty list from an empty object. */
function asLuaKeeps(value: unknown): string {
  const flatten = (_key: string, member: unknown): unknown =>
    member === null ? undefined : typeof member === 'object' && Object.keys(member).length === 0 ? [] : member;
  return canonicalJson(JSON.parse(JSON.stringify(value ?? [], flatten)));
}

/** A form control that shows a slot's value, and reads the user's edits. */
export class Control {
  /** Its edits that the session has not yet answered. While there are any, it keeps what the user put in it. */
  pending = 0;
  readonly #field: Field;

  constructor(
    readonly element: HTMLElement,
    readonly expression: string,
    readonly stored: () => unknown,
  ) {
    this.#field = element as Field;
  }

  get kind(): 'checkbox' | 'radio' | 'number' | 'select' | 'several' | 'form' | 'text' {
    const { localName, type, multiple } = this.#field;
    if (localName === 'tool-form') return 'form';
    if (localName === 'select') return multiple ? 'several' : 'select';
    if (type === 'checkbox' || type === 'radio') return type;
    return type === 'number' || type === 'range' ? 'number' : 'text';
  }

  /** Undefined for a radio that is not checked, and for a form whose text is not JSON. */
  read(): unknown {
    const { kind } = this;
    const { value, checked, selectedOptions } = this.#field;
    if (kind === 'checkbox') return checked;
    if (kind === 'number') return value === '' ? null : Number(value);
    if (kind === 'several') return [...selectedOptions].map((option) => option.value);
    if (kind === 'text' || kind === 'form') return value;
    if (kind === 'radio' && !checked) return undefined;
    // An option's value is text, but a field that holds a number or a boolean goes on holding one.
    const stored = this.stored();
    const typed = tableOf(value);
    return typeof stored !== 'string' && stored !== null && typeof typed === typeof stored ? typed : value;
  }

  get isCurrent(): boolean {
    const { kind } = this;
    const stored = this.stored();
    const { value, checked } = this.#field;
    if (kind === 'checkbox') return checked === (stored !== null && stored !== false);
    if (kind === 'radio') return checked === (value === textOf(stored));
    if (kind === 'number') {
      if (value === '' || textOf(stored) === '') return value === textOf(stored);
      // The session keeps every digit of a fraction, but shows only so many.
      const shown = Number.isInteger(Number(value)) ? value : Number(value).toPrecision(SHOWN_DIGITS);
      return [value, shown].some((text) => Number(text) === Number(stored));
    }
    if (kind === 'form' && value === undefined) return this.element.matches(':focus-within');
    if (kind === 'form' || kind === 'several') return asLuaKeeps(this.read()) === asLuaKeeps(tableOf(stored));
    return value === textOf(stored);
  }

  /** Touches nothing that is right already, so that the caret and a half-typed number stay. */
  sync(): void {
    if (this.pending > 0 || this.isCurrent) return;
    const { kind } = this;
    const field = this.#field;
    const stored = this.stored();
    const table = tableOf(stored);
    if (kind === 'checkbox' || kind === 'radio') field.checked = !field.checked;
    else if (kind === 'several') {
      const chosen = Array.isArray(table) ? table.map(String) : [];
      for (const option of field.options) option.selected = chosen.includes(option.value);
    } else if (kind === 'form') Object.assign(field, { value: Array.isArray(table) ? undefined : table });
    else this.write(textOf(stored));
  }

  write(text: string): void {
    const field = this.#field;
    const { selectionStart, selectionEnd, value } = field;
    field.value = text;
    if (typeof selectionStart === 'number' && selectionStart < value.length && field.matches(':focus')) {
      field.setSelectionRange(selectionStart, selectionEnd);
    }
  }
}
