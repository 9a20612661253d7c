import { html, LitElement, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import type { Strings } from '../../strings/translate.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import type { Draft } from './draft.js';
import { Fields } from './fields.js';
import { FormState, type FormView, schemaText } from './form-state.js';
import { readJson, sameJson } from './json-text.js';
import type { Problem } from './problems.js';
import { FORM_STRINGS } from './strings.js';
import { styles } from './styles.js';

const PROBLEMS_UNDER_JSON = 5;
const CONTROLS = 'input, select, textarea';

/**
 * A form for a tool's arguments, made from its JSON Schema, with a JSON view for whatever fields cannot show. In a
 * native form it is one control: it submits the arguments as JSON, validates, resets and can be disabled.
 *
 * @tag tool-form
 * @slot label - Replaces the heading.
 * @slot empty - Shown for a tool that takes no arguments.
 * @csspart header - The heading and the switch between the views.
 * @csspart view - The Form button and the JSON button.
 * @csspart field - One field, with its label, description and error.
 * @csspart group - An object, a list or a union.
 * @csspart entry - A name and a value that the schema does not list.
 * @csspart label - A field's name.
 * @csspart description - A field's description.
 * @csspart control - An input, a select or a text area.
 * @csspart error - What is wrong with a field.
 * @csspart add - A button that adds an item, an entry or an object.
 * @csspart remove - A button that removes one.
 * @csspart json - The JSON view's text area.
 * @csspart notice - Why the schema was set aside, or why the view did not change.
 * @fires {ArgumentsChangeEvent} arguments-change - After each edit by the user.
 */
export class ToolForm extends LitElement {
  static override styles = [baseStyles, formStyles, styles];
  static formAssociated = true;

  /** The tool's input schema. JSON as an attribute. A different one starts the form again. */
  @property({ type: Object }) schema?: JsonObject;
  /** The name under which a native form submits the arguments. */
  @property({ reflect: true }) name?: string;
  /** Disables every field. So does a disabled `<fieldset>` around it. */
  @property({ type: Boolean, reflect: true }) disabled = false;
  /** Replacements for any of the strings, by key. JSON as an attribute. */
  @property({ type: Object }) strings?: Partial<Strings>;

  readonly #toolbay = new ToolbayController(this, FORM_STRINGS, { watch: () => [] });
  readonly #internals = this.attachInternals();
  readonly #ids = new WeakMap<Draft, string>();
  #idCount = 0;
  #built?: { state: FormState; schema: unknown; text: string };
  /** The value that the page gave, which a reset goes back to. */
  #given?: JsonObject;
  #view: FormView = 'form';
  #blurred = new WeakSet<Draft>();
  #dirty = false;
  #showsAllErrors = false;
  #isViewChangeRefused = false;
  #announcement = '';

  constructor() {
    super();
    this.addEventListener('invalid', () => this.#showAllErrors());
  }

  /** The arguments, or undefined while what was typed is not JSON. Without one, fields start at their defaults. JSON as an attribute. */
  @property({ type: Object })
  get value(): JsonObject | undefined {
    return this.#state.value;
  }

  set value(value: JsonObject | undefined) {
    // A framework sets a property again on each render, and a controlled one hands back what it was just told.
    const isShown = this.#built && sameJson(value, this.value);
    if (value === this.#given || (isShown && this.#dirty)) return;
    this.#given = isJsonObject(value) ? value : undefined;
    if (!isShown) this.reset();
  }

  /** Which view shows. It stays as it is while the other could not hold what was typed. */
  @property()
  get view(): 'form' | 'json' {
    return this.#view;
  }

  set view(view: 'form' | 'json') {
    const wanted = view === 'json' ? 'json' : 'form';
    if (!this.#built || this.#state.show(wanted)) this.#view = wanted;
  }

  /**
   * The native form that it belongs to.
   * @readonly
   */
  get form(): HTMLFormElement | null {
    return this.#internals.form;
  }

  /**
   * As on a native control.
   * @readonly
   */
  get validity(): ValidityState {
    this.#syncInternals();
    return this.#internals.validity;
  }

  /**
   * The first thing that is wrong, and where.
   * @readonly
   */
  get validationMessage(): string {
    const [problem] = this.#state.problems;
    return problem ? this.#describe(problem) : '';
  }

  /** Whether the arguments fit the schema. */
  checkValidity(): boolean {
    return !this.#state.problems.length;
  }

  /** Whether the arguments fit the schema. If not, it shows each error at its field and focuses the first. */
  reportValidity(): boolean {
    if (this.checkValidity()) return true;
    this.#showAllErrors();
    this.updateComplete.then(() => this.#firstInvalidControl()?.focus());
    return false;
  }

  /** Goes back to the `value` that the page gave, or to the defaults. */
  reset(): void {
    this.#built = undefined;
    this.requestUpdate();
  }

  override focus(options?: FocusOptions): void {
    this.#controlIn(this.shadowRoot?.querySelector('.body'))?.focus(options);
  }

  formResetCallback(): void {
    this.reset();
  }

  formDisabledCallback(): void {
    // Not at once: this is also called in the middle of an update, when `disabled` is reflected.
    queueMicrotask(() => this.requestUpdate());
  }

  formStateRestoreCallback(saved: unknown): void {
    const { value } = readJson(String(saved));
    if (isJsonObject(value)) this.value = value;
  }

  get #state(): FormState {
    const { schema } = this;
    const built = this.#built;
    if (built && built.schema === schema) return built.state;
    const text = schemaText(schema);
    const state = built?.text === text ? built.state : new FormState(text, this.#given);
    this.#built = { state, schema, text };
    if (state === built?.state) return state;
    if (!state.show(this.#view)) this.#view = state.view;
    this.#dirty = this.#showsAllErrors = this.#isViewChangeRefused = false;
    this.#announcement = '';
    return state;
  }

  protected override updated(): void {
    this.#syncInternals();
  }

  protected override render(): TemplateResult {
    const { t } = this.#toolbay;
    const state = this.#state;
    const { schemaError } = state;
    const notice = (text: string): TemplateResult =>
      html`<p class="notice warning" part="notice"><span>${text}</span></p>`;
    const viewButton = (view: FormView, text: string): TemplateResult =>
      html`<button part="view" aria-pressed=${state.view === view} @click=${() => this.#show(view)}>${text}</button>`;
    return html`<fieldset aria-labelledby="title" ?disabled=${this.disabled || this.matches(':disabled')} @keydown=${this.#handleKeydown}>
      <div class="header" part="header">
        <span id="title"><slot name="label">${t('formLabel')}</slot></span>
        <div class="views">${viewButton('form', t('formFields'))}${viewButton('json', t('formJson'))}</div>
      </div>
      ${schemaError ? notice(t('formUnchecked', { reason: typeof schemaError === 'string' ? schemaError : t(...schemaError) })) : nothing}
      <div class="fields body">${state.view === 'json' ? this.#json(state) : this.#fields(state)}</div>
      ${this.#isViewChangeRefused ? notice(t('formFixFirst')) : nothing}
      <p class="unseen" role="status">${this.#announcement}</p>
    </fieldset>`;
  }

  #fields(state: FormState): unknown {
    const { t } = this.#toolbay;
    const leave = (draft: Draft): void => {
      // Passing through an empty field is no mistake, and an error appearing would move what the pointer is about to press.
      const problem = draft.text && !this.#blurred.has(draft) && state.problems.find((found) => found.draft === draft);
      if (!problem) return;
      this.#blurred.add(draft);
      this.#announcement = this.#describe(problem);
      this.requestUpdate();
    };
    return new Fields({
      state,
      t,
      leave,
      problems: state.problems.filter(
        ({ draft }) =>
          this.#showsAllErrors ||
          this.#blurred.has(draft) ||
          (draft.kind === 'json' && draft.shape.kind !== 'json' && !!draft.text),
      ),
      idOf: (draft) => this.#idOf(draft),
      edit: (...edit) => this.#edit(...edit),
    }).root(t('formLabel'));
  }

  #json(state: FormState): TemplateResult {
    const { t } = this.#toolbay;
    const problems = this.#dirty || this.#showsAllErrors ? state.problems.slice(0, PROBLEMS_UNDER_JSON) : [];
    const input = (event: Event): Promise<void> =>
      this.#edit(() => {
        state.json = (event.target as HTMLTextAreaElement).value;
      });
    return html`<div class="field">
      <textarea id="json" class="code whole" part="json" dir="ltr" rows="6" spellcheck="false" autocapitalize="off"
        aria-label=${t('formJsonLabel', { name: t('formLabel') })} aria-invalid=${problems.length > 0} aria-describedby="json-errors"
        .value=${live(state.json)} @input=${input}></textarea>
      <div id="json-errors">${problems.map((problem) => html`<p class="small danger" part="error">${this.#describe(problem)}</p>`)}</div>
    </div>`;
  }

  #idOf(draft: Draft): string {
    if (!this.#ids.has(draft)) this.#ids.set(draft, `field-${this.#idCount++}`);
    return this.#ids.get(draft) as string;
  }

  #describe({ path, message }: Problem): string {
    const problem = this.#toolbay.t(...message);
    return path.length ? this.#toolbay.t('formProblemAt', { place: path.join('.'), problem }) : problem;
  }

  #controlIn(element?: Element | null): HTMLElement | undefined {
    if (element?.matches(`${CONTROLS}, button, [tabindex]`)) return element as HTMLElement;
    return element?.querySelector<HTMLElement>(CONTROLS) ?? element?.querySelector('button') ?? undefined;
  }

  /** The control to put right first. */
  #firstInvalidControl(): HTMLElement | undefined {
    const { problems, view } = this.#state;
    const problem = problems.find(({ unreadable }) => unreadable) ?? problems[0];
    const id = problem && view === 'form' ? `${this.#idOf(problem.draft)}${problem.inKey ? '-key' : ''}` : 'json';
    return this.#controlIn(this.shadowRoot?.getElementById(id) ?? this.shadowRoot?.querySelector('.body'));
  }

  /** Tells the native form the value and the validity. */
  #syncInternals(): void {
    const { value, problems } = this.#state;
    const missing = problems[0]?.message[0] === 'formRequired';
    const flags = problems.length ? { badInput: !value, valueMissing: missing, customError: !!value && !missing } : {};
    this.#internals.setFormValue(value ? JSON.stringify(value) : null);
    this.#internals.setValidity(
      flags,
      this.validationMessage,
      problems.length ? this.#firstInvalidControl() : undefined,
    );
  }

  async #edit(change: () => void, focus?: string, caret?: number): Promise<void> {
    const state = this.#state;
    change();
    state.check();
    this.#dirty = true;
    this.#isViewChangeRefused = false;
    this.#announcement = '';
    this.#syncInternals();
    this.requestUpdate();
    emit(this, 'arguments-change', { value: state.value, valid: !state.problems.length }, { cancelable: false });
    if (!focus) return;
    await this.updateComplete;
    const root = this.renderRoot as ShadowRoot;
    const control = this.#controlIn(root.getElementById(`${focus}-key`) ?? root.getElementById(focus));
    (control ?? root.querySelector<HTMLElement>('[aria-pressed=true]'))?.focus();
    if (caret !== undefined && control instanceof HTMLTextAreaElement) control.setSelectionRange(caret, caret);
  }

  #showAllErrors(): void {
    this.#showsAllErrors = true;
    this.#announcement = this.#toolbay.t('formProblems', { count: this.#state.problems.length });
    this.requestUpdate();
  }

  #show(view: FormView): void {
    this.view = view;
    this.#isViewChangeRefused = this.view !== view;
    if (this.#isViewChangeRefused && !this.reportValidity()) this.#announcement = this.#toolbay.t('formFixFirst');
    this.requestUpdate();
  }

  /** Enter submits the native form, as it does from a native field; in a text area it takes Ctrl or Cmd too. */
  #handleKeydown(event: KeyboardEvent): void {
    const submits = event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement;
    const { form } = this;
    if (event.key !== 'Enter' || event.isComposing || event.defaultPrevented || !submits || !form) return;
    event.preventDefault();
    const submitter = [...form.elements].find((element) => (element as HTMLButtonElement).type === 'submit');
    if (submitter) (submitter as HTMLElement).click();
    else form.requestSubmit();
  }
}
