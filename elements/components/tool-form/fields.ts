import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { repeat } from 'lit/directives/repeat.js';
import { CROSS, icon } from '../../theme/icons.js';
import { type Control, checkboxControl, choiceControl, selectControl, suitsCheckbox, textControl } from './controls.js';
import { type Draft, DraftBuilder, emptyValue, shownChildren } from './draft.js';
import type { FormState } from './form-state.js';
import { LIMITS } from './limits.js';
import type { Problem } from './problems.js';
import { listOf, textOf } from './shape.js';
import type { FormText } from './strings.js';
import { branchName } from './wording.js';

const PLUS = 'M8 3v10M3 8h10';

export interface FieldsHost {
  state: FormState;
  t: FormText;
  /** The problems to show now. */
  problems: Problem[];
  idOf(draft: Draft): string;
  edit: Control['edit'];
  /** The user has left a field. */
  leave(draft: Draft): void;
}

interface Naming {
  name: string;
  /** The name is for assistive technology only: what is around the field says it. */
  hideLabel?: boolean;
  /** It is a union's branch, whose tag is already said by the choice of branch. */
  branch?: boolean;
  remove?: () => void;
}

/** Renders a form's drafts as fields. One is made for each render. */
export class Fields {
  readonly #host: FieldsHost;
  readonly #room: number;

  constructor(host: FieldsHost) {
    this.#host = host;
    this.#room = host.state.room;
  }

  root(name: string): unknown {
    const { root } = this.#host.state;
    if (root.kind !== 'object') return this.#field(root, { name, hideLabel: true });
    const isEmpty = !shownChildren(root).length && !takesEntries(root);
    const empty = html`<p class="empty"><slot name="empty">${this.#host.t('formNoFields')}</slot></p>`;
    return html`${isEmpty ? empty : this.#properties(root, { name })}${this.#error(root)}`;
  }

  #builder(): DraftBuilder {
    return new DraftBuilder(this.#host.state.shapes, this.#room);
  }

  #field(draft: Draft, naming: Naming): TemplateResult {
    if (draft.kind === 'object' || draft.kind === 'list' || draft.kind === 'union') return this.#group(draft, naming);
    const { name, hideLabel } = naming;
    const control = this.#control(draft, hideLabel ? name : undefined);
    const label = hideLabel ? nothing : html`<label part="label" for=${control.id}>${this.#title(draft, name)}</label>`;
    const isCheckbox = !hideLabel && suitsCheckbox(draft);
    const input = (isCheckbox ? checkboxControl : draft.kind === 'choice' ? choiceControl : textControl)(control);
    const about = this.#description(draft);
    return html`<div class="field" part="field" @focusout=${() => this.#host.leave(draft)}>
      ${isCheckbox ? html`<div class="check">${input}${label}</div>${about}` : html`${label}${about}<div class="row">${input}${this.#removeButton(naming)}</div>`}
      ${this.#error(draft)}
    </div>`;
  }

  #control(draft: Draft, name?: string): Control {
    const { t, edit, idOf } = this.#host;
    const id = idOf(draft);
    const invalid = !!this.#problem(draft);
    const described = [invalid && `${id}-error`, textOf(draft.shape.schema.description) && `${id}-about`];
    return { draft, id, name, invalid, t, edit, describedBy: described.filter(Boolean).join(' ') || undefined };
  }

  #title(draft: Draft, name: string): TemplateResult {
    return html`<bdi>${name}</bdi>${draft.required ? nothing : html` <span class="small optional" aria-hidden="true">${this.#host.t('formOptional')}</span>`}`;
  }

  #description(draft: Draft): unknown {
    const text = textOf(draft.shape.schema.description);
    if (!text || !draft.depth) return html`<span id="${this.#host.idOf(draft)}-about" hidden></span>`;
    return html`<p class="small about" part="description" id="${this.#host.idOf(draft)}-about"><bdi>${text}</bdi></p>`;
  }

  #problem(draft: Draft, inKey?: boolean): Problem | undefined {
    return this.#host.problems.find((problem) => problem.draft === draft && problem.inKey === inKey);
  }

  #error(draft: Draft, inKey?: boolean): unknown {
    const { t, edit, idOf } = this.#host;
    const problem = this.#problem(draft, inKey);
    if (!problem) return nothing;
    const id = idOf(draft);
    const { minLength, format, pattern } = draft.shape.schema;
    const mayBeEmpty =
      problem.message[0] === 'formRequired' && draft.kind === 'text' && !minLength && !format && !pattern;
    const sendEmpty = (): void => edit(() => Object.assign(draft, { blank: '' }), id);
    return html`<p class="small danger error" part="error">
      <span id="${id}${inKey ? '-key' : ''}-error">${t(...problem.message)}</span>
      ${mayBeEmpty ? html`<button class="link" @click=${sendEmpty}>${t('formSendEmpty')}</button>` : nothing}
    </p>`;
  }

  #removeButton({ name, remove }: Naming): unknown {
    if (!remove) return nothing;
    const label = this.#host.t('formRemove', { name });
    return html`<button class="icon-button" part="remove" aria-label=${label} title=${label} @click=${remove}>${icon(CROSS)}</button>`;
  }

  /** `add` returns the draft that should get the focus. */
  #addButton(
    draft: Draft,
    text: string,
    label: string,
    add: () => Draft | undefined,
    isFull = this.#room <= 0,
  ): TemplateResult {
    const { t, edit, idOf } = this.#host;
    const id = `${idOf(draft)}-add`;
    if (isFull) return html`<p class="small" id=${id} tabindex="-1">${t('formFull')}</p>`;
    const click = (): void => {
      const added = add();
      edit(() => {}, added && idOf(added));
    };
    return html`<button class="button add" part="add" id=${id} aria-label=${label} @click=${click}>${icon(PLUS)}${text}</button>`;
  }

  #group(draft: Draft, naming: Naming): TemplateResult {
    const { edit, idOf } = this.#host;
    const { name, hideLabel, branch } = naming;
    const { id, describedBy } = this.#control(draft);
    const isRemovable =
      draft.kind === 'object' && draft.present && !branch && (!draft.required || draft.shape.nullable);
    const close = (): void =>
      edit(() => Object.assign(draft, { present: false, blank: emptyValue(draft) }), `${idOf(draft)}-add`);
    const removeButton = this.#removeButton({ name, remove: naming.remove ?? (isRemovable ? close : undefined) });
    // An item that is an object is a card with its name on it; other items need no visible name.
    const isCard = draft.kind !== 'union' && !!naming.remove;
    const isNamed = !hideLabel || isCard || removeButton !== nothing;
    const heading = html`<div class="heading"><span part="label">${this.#title(draft, name)}</span>${removeButton}</div>`;
    const inside =
      draft.kind === 'union'
        ? this.#union(draft, name)
        : draft.kind === 'list'
          ? this.#list(draft, name)
          : this.#object(draft, naming);
    const isIndented = draft.kind === 'object' && draft.present && !isCard && !hideLabel;
    return html`<div class="field ${isCard ? 'card' : ''}" part="group" role="group" id=${draft.kind === 'union' ? nothing : id}
      aria-label=${name} aria-describedby=${describedBy ?? nothing}>
      ${isNamed ? heading : nothing}${this.#description(draft)}
      <div class="fields ${isIndented ? 'indented' : ''} ${draft.kind}">${inside}</div>
      ${this.#error(draft)}
    </div>`;
  }

  #object(object: Draft, naming: Naming): unknown {
    if (object.present) return this.#properties(object, naming);
    const { t } = this.#host;
    return this.#addButton(object, t('formAdd'), t('formAddLabel', { name: naming.name }), () => {
      this.#builder().open(object);
      return object;
    });
  }

  #properties(object: Draft, { name, branch }: Naming): TemplateResult {
    const { t, idOf } = this.#host;
    const isTag = (child: Draft): boolean =>
      !!branch && child.shape.choices.length === 1 && child.chosen === 0 && !this.#problem(child);
    const named = object.children.filter((child) => !isTag(child));
    const add = (): Draft => this.#builder().addEntry(object);
    return html`${repeat(named, idOf, (child) => this.#field(child, { name: textOf(child.shape.schema.title) ?? child.key }))}
      ${repeat(object.entries, idOf, (entry, index) => this.#entry(object, entry, index, name))}
      ${takesEntries(object) ? this.#addButton(object, t('formAddEntry'), t('formAddEntryLabel', { name }), add) : nothing}`;
  }

  #entry(object: Draft, entry: Draft, index: number, owner: string): TemplateResult {
    const { t, edit, idOf } = this.#host;
    const id = idOf(entry);
    const name = entry.key || t('formItem', { name: owner, index: index + 1 });
    const invalid = !!this.#problem(entry, true);
    const rename = (event: Event): void => {
      const key = (event.target as HTMLInputElement).value;
      edit(() => Object.assign(entry, { key, unnamed: !key }));
    };
    const remove = (): void => edit(() => object.entries.splice(index, 1), `${idOf(object)}-add`);
    return html`<div class="entry" part="entry">
      <div class="field">
        <input id="${id}-key" part="control" autocomplete="off" spellcheck="false" autocapitalize="off" placeholder=${t('formKey')}
          aria-label=${t('formKeyLabel', { name: owner, index: index + 1 })} aria-invalid=${invalid}
          aria-describedby=${invalid ? `${id}-key-error` : nothing} .value=${live(entry.key)} @input=${rename} />
        ${this.#error(entry, true)}
      </div>
      ${this.#field(entry, { name: t('formValueLabel', { name }), hideLabel: true })}${this.#removeButton({ name, remove })}
    </div>`;
  }

  #list(list: Draft, name: string): TemplateResult {
    const { t, edit, idOf, state } = this.#host;
    const { children, shape } = list;
    const tupleLength = listOf(shape.schema.prefixItems ?? shape.schema.items).length;
    const item = (child: Draft, index: number): TemplateResult => {
      const remove = (): void =>
        edit(
          () => {
            children.splice(index, 1);
            list.blank = emptyValue(list);
          },
          `${idOf(list)}-add`,
        );
      // In a tuple each place has a meaning of its own, so only the last can go.
      const isFixed = index < tupleLength && index < children.length - 1;
      const title = index < tupleLength ? textOf(child.shape.schema.title) : undefined;
      const itemName = title ?? t('formItem', { name, index: index + 1 });
      return this.#field(child, { name: itemName, hideLabel: !title, remove: isFixed ? undefined : remove });
    };
    const mayGrow = !(children.length >= Number(shape.schema.maxItems)) && state.shapes.item(shape, children.length);
    const isFull = this.#room <= 0 || children.length >= LIMITS.listItems;
    const add = (): Draft | undefined => this.#builder().addItem(list);
    return html`${repeat(children, idOf, item)}
      ${mayGrow ? this.#addButton(list, t('formAddItem'), t('formAddItemLabel', { name }), add, isFull) : nothing}`;
  }

  #union(union: Draft, name: string): TemplateResult {
    const { t, state, idOf } = this.#host;
    const names = union.shape.branches.map((branch) => branchName(branch, state.shapes, t));
    const isNull = union.chosen < 0 ? union.blank === null : emptyValue(union) === null;
    let none: string | undefined = t(isNull ? 'formNull' : union.required ? 'formChoose' : 'formNotSet');
    if (union.required && !isNull && union.chosen >= 0) none = undefined;
    const control = this.#control(union, t('formKind', { name }));
    const isConstant = (branch: Draft): boolean => branch.shape.choices.length === 1;
    const shown = shownChildren(union).filter((branch) => !isConstant(branch));
    return html`${selectControl(control, names, (index) => this.#builder().choose(union, index), none)}
      ${repeat(shown, idOf, (branch) => html`<div class="indented">${this.#field(branch, { name, hideLabel: true, branch: true })}</div>`)}`;
  }
}

/** Every object takes other properties unless it says not, but only one that asks for them is offered a button. */
function takesEntries({ shape: { schema } }: Draft): boolean {
  if (schema.patternProperties) return true;
  return schema.additionalProperties === undefined ? !schema.properties : schema.additionalProperties !== false;
}
