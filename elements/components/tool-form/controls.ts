// The controls that hold one value.
import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { CHEVRON, icon } from '../../theme/icons.js';
import { type Draft, emptyValue, hasDefault } from './draft.js';
import type { FormText } from './strings.js';
import { choiceName, looksLong, placeholderOf } from './wording.js';

export interface Control {
  draft: Draft;
  id: string;
  /** Its accessible name, where the visible label is not enough. */
  name?: string;
  describedBy?: string;
  invalid: boolean;
  t: FormText;
  /** Applies an edit. `focus` is the id of what should then have the focus, with its caret at `caret`. */
  edit(change: () => void, focus?: string, caret?: number): void;
}

/** Once a field has had several lines it stays a text area, or it would lose the focus at the last line break. */
const multiline = new WeakSet<Draft>();
const selects = new WeakSet<Draft>();

export function textControl({ draft, id, name, describedBy, invalid, t, edit }: Control): TemplateResult {
  const { kind, shape, text, required } = draft;
  const enter = (value: string, focus?: string, caret?: number): void =>
    edit(
      () => {
        draft.text = value;
        draft.blank = kind === 'json' ? undefined : emptyValue(draft);
      },
      focus,
      caret,
    );
  const input = (event: Event): void => enter((event.target as HTMLInputElement).value);
  const placeholder = placeholderOf(draft, t) ?? nothing;
  if (kind === 'json' || /[\r\n]/.test(text) || (kind === 'text' && looksLong(draft))) multiline.add(draft);
  if (multiline.has(draft)) {
    return html`<textarea id=${id} part="control" class=${kind === 'json' ? 'code' : 'prose'} dir=${kind === 'json' ? 'ltr' : 'auto'}
      rows="2" spellcheck="false" autocapitalize="off" placeholder=${placeholder} aria-label=${name ?? nothing} aria-required=${required}
      aria-invalid=${invalid} aria-describedby=${describedBy ?? nothing} .value=${text} @input=${input}></textarea>`;
  }

  // A one-line field drops line breaks, so it becomes a text area when it is given one.
  const addLines = (event: Event, lines: string): void => {
    if (kind !== 'text' || shape.schema.format || !/[\r\n]/.test(lines)) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = event.target as HTMLInputElement;
    const before = value.slice(0, selectionStart ?? 0) + lines.replace(/\r\n?/g, '\n');
    enter(before + value.slice(selectionEnd ?? 0), id, before.length);
  };
  const paste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData?.getData('text/plain') ?? '';
    if (/[\r\n]/.test(pasted.trim())) addLines(event, pasted);
  };
  const keydown = (event: KeyboardEvent): void => addLines(event, event.key === 'Enter' && event.shiftKey ? '\n' : '');
  // Not type=number, which hides text that it cannot read. A phone's number pad may have no minus sign.
  const isUnsigned = kind === 'number' && Number(shape.schema.minimum ?? shape.schema.exclusiveMinimum) >= 0;
  return html`<input id=${id} part="control" type=${shape.schema.format === 'password' ? 'password' : 'text'} dir=${text ? 'auto' : nothing}
    inputmode=${isUnsigned && shape.schema.type === 'integer' ? 'numeric' : nothing} autocomplete="off" spellcheck="false" autocapitalize="off"
    placeholder=${placeholder} aria-label=${name ?? nothing} aria-required=${required} aria-invalid=${invalid}
    aria-describedby=${describedBy ?? nothing} .value=${live(text)} @input=${input} @paste=${paste} @keydown=${keydown} />`;
}

/** `none` names the option for no choice, where there may be none. */
export function selectControl(
  control: Control,
  names: string[],
  choose: (index: number) => void,
  none?: string,
): TemplateResult {
  const { draft, id, name, describedBy, invalid, edit } = control;
  const change = (event: Event): void => edit(() => choose(Number((event.target as HTMLSelectElement).value)));
  const option = (text: string, index: number): TemplateResult =>
    html`<option value=${index} .selected=${live(index === draft.chosen)}>${text}</option>`;
  return html`<div class="select"><select id=${id} part="control" aria-label=${name ?? nothing} aria-required=${draft.required} aria-invalid=${invalid}
    aria-describedby=${describedBy ?? nothing} @input=${change}>${none ? option(none, -1) : nothing}${names.map(option)}</select>${icon(CHEVRON)}</div>`;
}

export function choiceControl(control: Control): TemplateResult {
  const { draft, t } = control;
  const names = draft.shape.choices.map((choice) => choiceName(choice, t));
  const none = draft.required ? (draft.chosen < 0 ? t('formChoose') : undefined) : t('formNotSet');
  const choose = (index: number): void => {
    draft.chosen = index;
  };
  return selectControl(control, names, choose, none);
}

/** A checkbox cannot say "not set". A field that began as a select stays one, or a choice would take its focus away. */
export function suitsCheckbox(draft: Draft): boolean {
  const { kind, shape, required, chosen } = draft;
  if (kind !== 'choice' || shape.schema.type !== 'boolean' || shape.choices.length !== 2) return false;
  if (!hasDefault(shape) && (!required || chosen < 0)) selects.add(draft);
  return !selects.has(draft);
}

export function checkboxControl({ draft, id, name, describedBy, invalid, edit }: Control): TemplateResult {
  const { choices, schema } = draft.shape;
  const change = (event: Event): void =>
    edit(() => {
      draft.chosen = choices.findIndex(({ value }) => value === (event.target as HTMLInputElement).checked);
    });
  return html`<input id=${id} part="control" type="checkbox" aria-label=${name ?? nothing} aria-invalid=${invalid}
    aria-describedby=${describedBy ?? nothing} .checked=${live((choices[draft.chosen]?.value ?? schema.default) === true)} @input=${change} />`;
}
