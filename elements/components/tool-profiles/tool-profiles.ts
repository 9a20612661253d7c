import { html, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { MAX_PROFILE_NAME_LENGTH, toProfileName } from '../../../core/profile-names.js';
import type { ProfileList } from '../../../core/profile-wire.js';
import type { ShownProfile } from '../../../core/wire.js';
import type { Client } from '../../client/create-client.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure, failureNotice } from '../../picker/notices.js';
import { clientOf } from '../../state/client-of.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { CHEVRON, CROSS, icon, LOCK } from '../../theme/icons.js';
import { LiveProfiles } from './live-profiles.js';
import { profileOptions } from './options.js';
import { PROFILE_STRINGS } from './strings.js';
import { styles } from './styles.js';

const BOOKMARK = 'M4 2h8v12l-4-3-4 3z';
const PLUS = 'M8 3v10M3 8h10';
const DOTS = 'M3 8h.01M8 8h.01M13 8h.01';

/** What the user is in the middle of. */
interface Step {
  readonly kind?: 'menu' | 'save' | 'rename' | 'delete';
  /** The profile that it is about, even if another becomes active meanwhile. */
  readonly name?: string;
  readonly isBusy?: boolean;
  readonly error?: string;
  readonly announcement?: string;
}

/**
 * One row that chooses the active profile, saves the present switches under a name, and renames or deletes a profile.
 * With a pinned profile it shows only the name.
 *
 * @tag tool-profiles
 * @csspart row - The row, whatever it holds.
 * @csspart select - The list of profiles.
 * @csspart name - A pinned profile's name.
 * @csspart menu - The menu with Rename and Delete.
 * @csspart notice - A message about the connection or a refused change.
 * @fires {ProfileChangeEvent} profile-change - Before another profile becomes active. Cancellable.
 * @fires {ProfileSaveEvent} profile-save - Before the switches are saved as a new, active profile. Cancellable.
 * @fires {ProfileRenameEvent} profile-rename - Before a profile is renamed. Cancellable.
 * @fires {ProfileDeleteEvent} profile-delete - Before a profile is deleted, once the user has confirmed. Cancellable.
 */
export class ToolProfiles extends ConnectedElement {
  static override styles = [baseStyles, formStyles, styles];

  /** Pins a profile, with `gateway`. */
  @property() profile?: string;

  readonly #toolbay = new ToolbayController(
    this,
    { ...PICKER_STRINGS, ...PROFILE_STRINGS },
    { watch: (): unknown[] => [this.#toolbay.catalog?.groups, this.#toolbay.catalog?.failure] },
  );
  #profiles?: LiveProfiles;
  #step: Step = {};
  /** The catalog's groups when the list was last read. Each load of the catalog replaces them. */
  #loadedFor?: unknown;

  protected override updated(): void {
    const { catalog } = this.#toolbay;
    const select = this.renderRoot.querySelector('select');
    const chosen = this.#profiles?.wanted ?? this.#profiles?.list?.shown?.name ?? '';
    // Not a binding: the options come after it, and a refused choice must move back.
    if (select && select.value !== chosen) select.value = chosen;
    if (!catalog?.totals || catalog.groups === this.#loadedFor) return;
    this.#loadedFor = catalog.groups;
    this.#profiles?.read();
  }

  protected override render(): unknown {
    const { catalog, t } = this.#toolbay;
    const client = clientOf(catalog?.store);
    if (client !== this.#profiles?.client) {
      this.#profiles = client && new LiveProfiles(client, () => this.requestUpdate());
      this.#step = {};
      this.#loadedFor = undefined;
    }
    if (!this.#profiles) return nothing;
    const { list, failure } = this.#profiles;
    const error = this.#step.error ?? (failure && !list && !catalog?.failure && describeFailure(failure, t));
    // Inside a picker, the picker shows connection errors.
    return html`${list ? this.#row(list) : failure || catalog?.failure ? nothing : this.#placeholder()}
      ${this.gateway || this.store ? failureNotice(this.#toolbay) : nothing}
      ${error ? html`<div class="notice danger" part="notice"><span id="error" role="alert">${error}</span></div>` : nothing}
      <p class="unseen" role="status">${this.#step.announcement}</p>`;
  }

  #row(list: ProfileList): TemplateResult {
    const { kind, name = '' } = this.#step;
    if (list.shown?.pinned) return this.#pinned(list.shown);
    if (kind === 'save' || kind === 'rename') return this.#nameForm(kind === 'rename' ? name : undefined);
    return kind === 'delete' ? this.#confirmation(name) : this.#chooser(list);
  }

  #placeholder(): TemplateResult {
    return html`<p class="row small" part="row">${this.#toolbay.t('profileLoading')}</p>`;
  }

  #pinned({ name, readOnly }: ShownProfile): TemplateResult {
    const { t } = this.#toolbay;
    return html`<p class="row pinned" part="row" title=${readOnly ? `${name}\n${t('profileReadOnly')}` : name}>
      ${icon(readOnly ? LOCK : BOOKMARK)}<span class="unseen">${t('profileLabel')}</span>
      <bdi class="clip" part="name">${name}</bdi>
      ${readOnly ? html`<span class="unseen">${t('profileReadOnly')}</span>` : nothing}
    </p>`;
  }

  #chooser({ shown, profiles }: ProfileList): TemplateResult {
    const { t } = this.#toolbay;
    // The active one may be unlisted, or beyond the first page.
    const isListed = !shown || profiles.some(({ name }) => name === shown.name);
    const offered = isListed ? profiles : [...profiles, { name: shown.name, owner: 'user' as const }];
    const startSaving = (): Promise<void> => this.#setStep({ kind: 'save' }, 'input');
    return html`<div class="row" part="row" @keydown=${this.#handleKeydown} @focusout=${this.#handleFocusOut}>
      <span class="chooser">
        ${icon(shown?.readOnly ? LOCK : BOOKMARK)}
        <select part="select" aria-label=${t('profileLabel')} title=${shown?.readOnly ? t('profileReadOnly') : nothing}
          @focus=${() => this.#profiles?.read()} @change=${this.#handleChange}>
          <option value="">${t('profileNone')}</option>
          ${profileOptions(offered, { own: t('profileOwn'), shared: t('profileShared') })}
        </select>
        ${icon(CHEVRON, 'arrow')}
      </span>
      ${
        shown?.readOnly
          ? html`<button class="button save" @click=${startSaving}>${t('profileCopy')}</button>`
          : html`<button class="icon-button save" aria-label=${t('profileSaveAs')} title=${t('profileSaveAs')} @click=${startSaving}>${icon(PLUS)}</button>`
      }
      ${shown && !shown.readOnly ? this.#menu(shown.name) : nothing}
    </div>`;
  }

  #menu(name: string): TemplateResult {
    const { t } = this.#toolbay;
    const isOpen = this.#step.kind === 'menu';
    const toggle = (): Promise<void> => (isOpen ? this.#cancel() : this.#setStep({ kind: 'menu' }, '[role=menuitem]'));
    // Safari moves no focus to a pressed button, so the menu would close before the click.
    const keepFocus = (event: Event): void => event.preventDefault();
    return html`<button class="icon-button more" aria-label=${t('profileMore', { name })} aria-haspopup="menu" aria-expanded=${isOpen}
        @mousedown=${keepFocus} @click=${toggle}>${icon(DOTS)}</button>
      <div class="menu" part="menu" role="menu" aria-label=${name} ?hidden=${!isOpen} @mousedown=${keepFocus}>
        <button role="menuitem" tabindex="-1" @click=${() => this.#setStep({ kind: 'rename', name }, 'input')}>${t('profileRename')}</button>
        <button role="menuitem" tabindex="-1" class="danger" @click=${() => this.#setStep({ kind: 'delete', name }, '.keep')}>${t('profileDelete')}</button>
      </div>`;
  }

  #nameForm(renamed: string | undefined): TemplateResult {
    const { t } = this.#toolbay;
    const { isBusy, error } = this.#step;
    const label = t(renamed === undefined ? 'profileName' : 'profileNewName');
    return html`<form class="row" part="row" @keydown=${this.#handleKeydown} @submit=${(event: Event) => this.#handleSubmit(event, renamed)}>
      <input value=${renamed ?? ''} aria-label=${label} placeholder=${label} maxlength=${MAX_PROFILE_NAME_LENGTH} dir="auto"
        autocomplete="off" enterkeyhint="done" aria-invalid=${!!error} aria-describedby=${error ? 'error' : nothing} />
      <button class="button primary" aria-disabled=${!!isBusy}>${t('profileSave')}</button>
      <button type="button" class="icon-button" aria-label=${t('profileCancel')} @click=${this.#cancel}>${icon(CROSS)}</button>
    </form>`;
  }

  #confirmation(name: string): TemplateResult {
    const { t } = this.#toolbay;
    const question = t('profileConfirm', { name });
    return html`<div class="row" part="row" role="group" aria-label=${question} @keydown=${this.#handleKeydown}>
      <span class="text clip" title=${question}>${question}</span>
      <button class="button danger" aria-disabled=${!!this.#step.isBusy} @click=${() => this.#delete(name)}>${t('profileDelete')}</button>
      <button class="button keep" @click=${this.#cancel}>${t('profileKeep')}</button>
    </div>`;
  }

  async #setStep(step: Step, focus?: string): Promise<void> {
    this.#step = step;
    this.requestUpdate();
    await this.updateComplete;
    const target =
      focus && (this.renderRoot.querySelector<HTMLElement>(focus) ?? this.renderRoot.querySelector('select'));
    if (target) target.focus();
    if (target instanceof HTMLInputElement) target.select();
  }

  #cancel(): Promise<void> {
    return this.#setStep({}, this.#step.kind === 'save' ? '.save' : '.more');
  }

  #handleKeydown(event: KeyboardEvent): void {
    const { kind } = this.#step;
    const items = [...this.renderRoot.querySelectorAll<HTMLElement>('[role=menuitem]')];
    const other = items.find((item) => item !== event.target);
    const next = kind === 'menu' && { ArrowDown: other, ArrowUp: other, Home: items[0], End: items.at(-1) }[event.key];
    if (next) next.focus();
    else if (event.key === 'Escape' && kind && !event.isComposing) this.#cancel();
    else return;
    // A picker around this would close, or move its own focus.
    event.preventDefault();
    event.stopPropagation();
  }

  #handleFocusOut({ target, relatedTarget }: FocusEvent): void {
    const isItem = (node: unknown): boolean => (node as Element | null)?.getAttribute('role') === 'menuitem';
    if (this.#step.kind === 'menu' && isItem(target) && !isItem(relatedTarget)) this.#setStep({});
  }

  #handleChange(event: Event): void {
    const name = (event.target as HTMLSelectElement).value;
    const profiles = this.#profiles;
    this.#setStep({});
    if (!emit(this, 'profile-change', { name: name || null })) return;
    profiles?.activate(name).catch((error: Error) => {
      if (profiles === this.#profiles) this.#setStep({ error: describeFailure(error, this.#toolbay.t) });
    });
  }

  #handleSubmit(event: Event, renamed: string | undefined): void {
    const { t } = this.#toolbay;
    event.preventDefault();
    if (this.#step.isBusy) return;
    const name = toProfileName(this.renderRoot.querySelector('input')?.value.trim());
    if (name === undefined) this.#setStep({ ...this.#step, error: t('profileBadName') }, 'input');
    else if (renamed === undefined && emit(this, 'profile-save', { name })) {
      this.#runAction((client) => client.saveProfile(name, { activate: true }), t('profileSaved', { name }));
    } else if (renamed !== undefined && renamed !== name && emit(this, 'profile-rename', { name: renamed, to: name })) {
      this.#runAction((client) => client.renameProfile(renamed, name), t('profileRenamed', { name }));
    } else this.#cancel();
  }

  #delete(name: string): void {
    if (this.#step.isBusy) return;
    if (!emit(this, 'profile-delete', { name })) this.#cancel();
    else this.#runAction((client) => client.deleteProfile(name), this.#toolbay.t('profileDeleted', { name }));
  }

  async #runAction(change: (client: Client) => Promise<unknown>, announcement: string): Promise<void> {
    const { kind, name } = this.#step;
    const busy = { kind, name, isBusy: true };
    this.#setStep(busy);
    const error = await this.#profiles?.write(change).then(
      () => undefined,
      (error: Error) => describeFailure(error, this.#toolbay.t),
    );
    // The user may have gone on to something else.
    if (this.#step !== busy) return;
    if (error) this.#setStep({ kind, name, error }, kind === 'delete' ? '.keep' : 'input');
    else this.#setStep({ announcement }, 'select');
  }
}
