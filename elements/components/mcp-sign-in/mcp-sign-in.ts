import { html, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { serverGroupId } from '../../../core/groups.js';
import type { Group } from '../../../core/wire.js';
import type { Client } from '../../client/create-client.js';
import type { GatewayError } from '../../client/gateway-error.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure } from '../../picker/notices.js';
import { serverStatus, serverStatusStyles, toneOf } from '../../picker/server-status.js';
import { clientOf } from '../../state/client-of.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { navigatePopup, openPopup } from './popup.js';
import { ACCOUNT_STRINGS } from './strings.js';
import { styles } from './styles.js';

/**
 * Signs the user in to one MCP server, in a popup or with a key, and out again. It needs the `switch` scope.
 *
 * @tag mcp-sign-in
 * @csspart panel - The box around it.
 * @csspart title - The server's name.
 * @csspart status - The server's status.
 * @csspart note - How the user stands with the server.
 * @csspart form - The form that asks for a key.
 * @fires {ServerSignInEvent} server-sign-in - Before a sign-in begins. Cancel it to sign the user in your own way.
 * @fires {ServerSignOutEvent} server-sign-out - Before the user is signed out of the server. Cancellable.
 */
export class McpSignIn extends ConnectedElement {
  static override styles = [baseStyles, formStyles, serverStatusStyles, styles];

  /** The server's id in the gateway. */
  @property() server = '';
  /** Leaves out the box, and the server's name and status. */
  @property({ type: Boolean, reflect: true }) compact = false;

  readonly #toolbay = new ToolbayController(this, { ...PICKER_STRINGS, ...ACCOUNT_STRINGS });
  /** The catalog and server that the fields below belong to. */
  #stateFor: unknown[] = [];
  #asksForKey = false;
  #isBusy = false;
  #popup?: Window;
  #error?: string;
  /** The root that it was in when the user last used it. */
  #usedIn?: Node;

  get #group(): Group | undefined {
    return this.#toolbay.catalog?.groupsById.get(serverGroupId(this.server))?.info;
  }

  get #client(): Client | undefined {
    return clientOf(this.#toolbay.catalog?.store);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    // The picker drops it once the user is signed in, and their place in the list would be lost.
    if (this.#usedIn instanceof ShadowRoot && document.activeElement === document.body) {
      this.#usedIn.querySelector<HTMLElement>('[data-stop]')?.focus();
    }
    this.#usedIn = undefined;
  }

  protected override render(): TemplateResult {
    const { catalog, t } = this.#toolbay;
    if (this.#stateFor[0] !== catalog || this.#stateFor[1] !== this.server) {
      // A key that was typed for one server must not be sent to another.
      this.#stateFor = [catalog, this.server];
      this.#asksForKey = false;
      this.#error = this.#popup = undefined;
    }
    const group = this.#group;
    const [note, tone] = this.#note(group);
    const heading =
      group && !this.compact
        ? html`<div class="line">
            <bdi class="title" part="title">${group.title}</bdi>${serverStatus(group.status, t(group.status))}
          </div>`
        : nothing;
    return html`<div class="panel" part="panel">
      ${heading}
      <div class="line">
        <p class="small ${tone}" id="note" part="note" role="status"><bdi>${note}</bdi></p>
        ${group?.account && !this.#asksForKey ? this.#buttons(group) : nothing}
      </div>
      ${group && this.#asksForKey ? this.#keyForm(group) : nothing}
    </div>`;
  }

  #note(group: Group | undefined): [text: string, tone?: string] {
    const { catalog, t } = this.#toolbay;
    if (this.#error) return [this.#error, 'danger'];
    if (!catalog) return [t('noGateway')];
    if (catalog.failure && !(group && this.compact)) return [describeFailure(catalog.failure, t), 'warning'];
    if (!group) return [catalog.totals ? t('accountNoServer', { server: this.server }) : t('connecting')];
    const { status, error, account } = group;
    if (this.#popup && status === 'unauthorized') return [t('accountWaiting')];
    // Not having signed in yet is not an error.
    if (error && status === 'unauthorized' && account?.signedIn === false) return [error];
    if (error && (status === 'unauthorized' || !this.compact))
      return [error.split('\n', 1)[0] as string, toneOf(status)];
    if (status === 'connecting') return [t('connecting')];
    if (!account) return [t('accountNotNeeded')];
    return [t(account.signedIn ? 'accountSignedIn' : 'accountOptional')];
  }

  #buttons(group: Group): TemplateResult {
    const { t } = this.#toolbay;
    const { title, status, account } = group;
    const isNeeded = status === 'unauthorized';
    const isIn = account?.signedIn && !isNeeded;
    // One button both signs in and signs out, so that focus stays on it.
    return html`<button
        class="button ${isNeeded ? 'primary' : ''}"
        data-stop
        aria-disabled=${this.#isBusy}
        aria-label=${t(isIn ? 'accountSignOutLabel' : 'accountSignInLabel', { title })}
        @click=${() => (isIn ? this.#signOut(group) : this.#signIn(group))}
      >${t(isIn ? 'accountSignOut' : 'accountSignIn')}</button>
      <button class="button" ?hidden=${isIn || !account?.signedIn} aria-label=${t('accountSignOutLabel', { title })} @click=${() => this.#signOut(group)}>
        ${t('accountSignOut')}
      </button>`;
  }

  #keyForm({ account }: Group): TemplateResult {
    const { t } = this.#toolbay;
    const url = /^https?:/i.test(account?.url ?? '') ? account?.url : undefined;
    return html`<form class="field" part="form" @submit=${this.#handleSubmit} @keydown=${this.#handleKeydown}>
      <label for="key"><bdi>${account?.label ?? t('accountKey')}</bdi></label>
      <div class="line">
        <input id="key" type="password" autocomplete="off" required aria-describedby="note hint" aria-invalid=${!!this.#error} />
        <button class="button primary" aria-disabled=${this.#isBusy}>${t('accountSave')}</button>
        <button class="button" type="button" @click=${() => this.#askForKey(false)}>${t('accountCancel')}</button>
      </div>
      <p class="small" id="hint">
        ${t('accountKeyHint')} ${url ? html`<a href=${url} target="_blank" rel="noreferrer">${t('accountGetKey')}</a>` : nothing}
      </p>
    </form>`;
  }

  /** In the picker, typing would otherwise go to the search. */
  readonly #handleKeydown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' && event.key !== 'Tab') event.stopPropagation();
  };

  async #askForKey(asks: boolean, error?: string): Promise<void> {
    this.#asksForKey = asks;
    this.#error = error;
    await this.#focus(asks ? 'input' : 'button');
  }

  async #focus(selector: string): Promise<void> {
    this.requestUpdate();
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>(selector)?.focus();
  }

  #signIn(group: Group): void {
    if (this.#isBusy) return;
    if (this.#popup?.closed === false) return void this.#popup.focus();
    if (!emit(this, 'server-sign-in', { server: this.server, group })) return;
    if (group.account?.kind === 'key') return void this.#askForKey(true);
    this.#runAction(async (client) => {
      const popup = openPopup();
      if (!popup) throw new Error(this.#toolbay.t('accountBlocked'));
      try {
        const closed = navigatePopup(popup, await client.beginSignIn(this.server));
        this.#popup = popup;
        closed.then(() => {
          if (this.#popup === popup) this.#popup = undefined;
          this.requestUpdate();
        });
      } catch (error) {
        popup.close();
        if ((error as GatewayError).code !== 'key_needed') throw error;
        await this.#askForKey(true);
      }
    });
  }

  readonly #handleSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    const { value } = this.renderRoot.querySelector('input') as HTMLInputElement;
    this.#runAction(async (client) => {
      const { status, error } = await client.setCredential(this.server, value);
      await (status === 'unauthorized' ? this.#askForKey(true, error) : this.#askForKey(false));
    });
  };

  #signOut(group: Group): void {
    if (this.#isBusy || !emit(this, 'server-sign-out', { server: this.server, group })) return;
    this.#runAction(async (client) => {
      await client.removeCredential(this.server);
      await this.#focus('button');
    });
  }

  async #runAction(action: (client: Client) => Promise<void>): Promise<void> {
    const client = this.#client;
    if (this.#isBusy || !client) return;
    this.#usedIn = this.getRootNode();
    this.#isBusy = true;
    this.#error = undefined;
    this.requestUpdate();
    await action(client).catch((error: Error) => {
      this.#error = error.message;
    });
    this.#isBusy = false;
    this.requestUpdate();
  }
}
