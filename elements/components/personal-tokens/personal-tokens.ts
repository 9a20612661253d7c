import { html, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type { ProfileInfo } from '../../../core/profile-wire.js';
import type { TokenInfo } from '../../../core/wire.js';
import type { Client, CreatedToken } from '../../client/create-client.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure, failureNotice } from '../../picker/notices.js';
import { clientOf } from '../../state/client-of.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { styles as listStyles } from '../mcp-servers/styles.js';
import { TOKEN_STRINGS } from './strings.js';
import { styles } from './styles.js';
import { readTokenForm, SCOPE_LABELS, tokenFields } from './token-form.js';

/** One user's state. It is replaced when the user changes, so a late response cannot reach the next user. */
interface Account {
  readonly client?: Client;
  tokens?: TokenInfo[];
  profiles?: ProfileInfo[];
  isRequested?: boolean;
  isBusy?: boolean;
  loadError?: string;
  error?: string;
  announcement?: string;
  confirming?: string;
  created?: CreatedToken;
  isCopied?: boolean;
}

/**
 * The user's personal tokens, and a form that creates one. A new token is shown once. It needs the `manage` scope.
 *
 * @tag personal-tokens
 * @slot empty - Shown when there are no tokens.
 * @csspart panel - The box around the list and the form.
 * @csspart token - One token.
 * @csspart title - A token's name.
 * @csspart notice - A message about the connection or a refused change.
 * @csspart form - The form that creates a token.
 * @csspart secret - The box that shows a new token.
 * @fires {TokenCreateEvent} token-create - Before a token is created. Cancellable. No event carries the token itself.
 * @fires {TokenRevokeEvent} token-revoke - Before a token is revoked, once the user has confirmed. Cancellable.
 */
export class PersonalTokens extends ConnectedElement {
  static override styles = [baseStyles, formStyles, listStyles, styles];

  /** The scopes that the form offers, with spaces between them. */
  @property() scopes = 'read call switch manage';

  readonly #toolbay = new ToolbayController(this, { ...PICKER_STRINGS, ...TOKEN_STRINGS });
  #account: Account = {};

  protected override updated(): void {
    const { catalog } = this.#toolbay;
    const account = this.#account;
    // The list is read again when a lost connection is back.
    if (catalog?.failure) account.isRequested = false;
    else if (catalog?.totals && !account.isRequested) this.#load(account);
  }

  protected override render(): TemplateResult {
    const { catalog } = this.#toolbay;
    const client = clientOf(catalog?.store);
    if (client !== this.#account.client) this.#account = { client };
    const { tokens, created, error, loadError, announcement } = this.#account;
    return html`<div class="panel" part="panel" tabindex="-1">
      ${failureNotice(this.#toolbay)}
      ${loadError && !catalog?.failure ? this.#alert(loadError, () => this.#load(this.#account)) : nothing}
      ${this.#list()}
      ${error ? this.#alert(error) : nothing}
      ${created ? this.#secret(created) : tokens ? this.#form() : nothing}
      <p class="unseen" role="status">${announcement}</p>
    </div>`;
  }

  #alert(message: string, retry?: () => void): TemplateResult {
    return html`<div class="notice danger" part="notice">
      <span role="alert">${message}</span>
      ${retry && html`<button class="button small" @click=${retry}>${this.#toolbay.t('retry')}</button>`}
    </div>`;
  }

  #list(): unknown {
    const { catalog, t } = this.#toolbay;
    const { client, tokens, loadError } = this.#account;
    if (tokens?.length) {
      return html`<ul>${repeat(
        tokens,
        ({ id }) => id,
        (token) => this.#item(token),
      )}</ul>`;
    }
    if (tokens) return html`<p class="empty"><slot name="empty">${t('accessNone')}</slot></p>`;
    if (catalog?.failure || loadError) return nothing;
    return html`<p class="empty">${t(client ? 'accessLoading' : 'accessNeedsGateway')}</p>`;
  }

  #item(token: TokenInfo): TemplateResult {
    const { t } = this.#toolbay;
    const { id, scopes, profile, createdAt, expiresAt } = token;
    const name = this.#nameOf(token);
    const isExpired = expiresAt !== undefined && Date.parse(expiresAt) <= Date.now();
    const end = expiresAt
      ? t(isExpired ? 'accessExpiredOn' : 'accessExpiresOn', { date: this.#formatDate(expiresAt) })
      : t('accessLasting');
    const actions =
      this.#account.confirming === id
        ? html`<div class="actions" role="group" aria-label=${t('accessConfirm', { name })}>
            <span>${t('accessConfirm', { name })}</span>
            <button class="button danger" aria-disabled=${!!this.#account.isBusy} @click=${() => this.#revoke(token)}>${t('accessRevoke')}</button>
            <button class="button" data-focus=${id} @click=${() => this.#setConfirming(id, false)}>${t('accessKeep')}</button>
          </div>`
        : html`<div class="actions">
            <button class="button" data-focus=${id} aria-label=${t('accessRevokeLabel', { name })} @click=${() => this.#setConfirming(id, true)}>${t('accessRevoke')}</button>
          </div>`;
    return html`<li part="token">
      <div class="about">
        <bdi class="title" part="title">${name}</bdi>
        <p class="small">${scopes.map((scope) => (scope in SCOPE_LABELS ? t(SCOPE_LABELS[scope]) : scope)).join(' · ')}</p>
        ${profile === undefined ? nothing : html`<p class="small">${t('accessBoundTo', { name: profile })}</p>`}
        <p class="small">${t('accessCreatedOn', { date: this.#formatDate(createdAt) })} · <span class="end ${isExpired ? 'warning' : ''}">${end}</span></p>
      </div>
      ${actions}
    </li>`;
  }

  #form(): TemplateResult {
    const { t } = this.#toolbay;
    const isCreating = !!this.#account.isBusy && !this.#account.confirming;
    return html`<form class="foot" part="form" @submit=${this.#handleSubmit} @focusin=${this.#refreshProfiles}>
      ${tokenFields(t, this.scopes.split(/[\s,]+/), this.#account.profiles)}
      <button class="button primary" aria-disabled=${isCreating}>${t(isCreating ? 'accessCreating' : 'accessCreate')}</button>
    </form>`;
  }

  #secret(created: CreatedToken): TemplateResult {
    const { t } = this.#toolbay;
    const done = (): Promise<void> =>
      this.#setState({ created: undefined, error: undefined, announcement: '' }, '#name');
    return html`<div class="foot" part="secret">
      <p class="title">${t('accessCreated', { name: this.#nameOf(created) })}</p>
      <div class="field">
        <input id="secret" readonly dir="ltr" aria-label=${t('accessSecret')} aria-describedby="secret-hint" .value=${created.token}
          @focus=${(event: Event) => (event.target as HTMLInputElement).select()} />
        <p id="secret-hint" class="small">${t('accessSecretHint')}</p>
      </div>
      <div class="actions">
        <button class="button primary" @click=${() => this.#copy(created)}>${t(this.#account.isCopied ? 'accessCopied' : 'accessCopy')}</button>
        <button class="button" @click=${done}>${t('accessDone')}</button>
      </div>
    </div>`;
  }

  #nameOf({ name, id }: TokenInfo): string {
    return name || this.#toolbay.t('accessUnnamed', { id });
  }

  #formatDate(time: string): string {
    const format = (lang: string): string => new Date(time).toLocaleDateString(lang, { dateStyle: 'medium' });
    try {
      return format(this.#toolbay.lang);
    } catch {
      // A page's `lang` may be no language at all.
      return format('en');
    }
  }

  async #setState(change: Partial<Account>, focus?: string): Promise<void> {
    Object.assign(this.#account, change);
    this.requestUpdate();
    await this.updateComplete;
    if (focus) this.renderRoot.querySelector<HTMLElement>(focus)?.focus();
  }

  #setConfirming(id: string, asking: boolean): void {
    this.#setState({ confirming: asking ? id : undefined }, `[data-focus="${CSS.escape(id)}"]`);
  }

  async #copy({ token }: CreatedToken): Promise<void> {
    const { t } = this.#toolbay;
    try {
      await navigator.clipboard.writeText(token);
      this.#setState({ isCopied: true, error: undefined, announcement: t('accessCopied') });
    } catch {
      this.#setState({ error: t('accessCopyByHand') }, '#secret');
    }
  }

  async #load(account: Account): Promise<void> {
    account.isRequested = true;
    try {
      const [tokens, listed] = await Promise.all([account.client?.listTokens(), account.client?.listProfiles()]);
      account.tokens = tokens;
      account.profiles = listed?.profiles;
      account.loadError = undefined;
    } catch (error) {
      account.loadError = describeFailure(error as Error, this.#toolbay.t);
    }
    this.requestUpdate();
  }

  /** A profile may have been saved since the list was read, as in a picker beside this. */
  async #refreshProfiles({ currentTarget, relatedTarget }: FocusEvent): Promise<void> {
    if ((currentTarget as Node).contains(relatedTarget as Node | null)) return;
    const account = this.#account;
    const listed = await account.client?.listProfiles().catch(() => undefined);
    const chosen = this.renderRoot.querySelector<HTMLSelectElement>('#profile')?.value;
    // If the chosen profile is gone, keep the old list: the select would silently fall back to "any profile".
    if (!listed || (chosen && !listed.profiles.some(({ name }) => name === chosen))) return;
    account.profiles = listed.profiles;
    this.requestUpdate();
  }

  #handleSubmit(event: SubmitEvent): void {
    const { t } = this.#toolbay;
    event.preventDefault();
    const input = readTokenForm(event.target as HTMLFormElement);
    if (!input.scopes?.length) return void this.#setState({ error: t('accessNoScope') }, '[name=scope]');
    if (this.#account.isBusy || !emit(this, 'token-create', { token: input })) return;
    this.#account.confirming = undefined;
    this.#runAction('#secret', async (client, { tokens = [] }) => {
      const created = await client.createToken(input);
      const { token: _secret, ...info } = created;
      const announcement = t('accessCreated', { name: this.#nameOf(info) });
      return { created, announcement, isCopied: false, tokens: [...tokens, info] };
    });
  }

  #revoke(token: TokenInfo): void {
    const { id } = token;
    if (this.#account.isBusy) return;
    if (!emit(this, 'token-revoke', { token })) return void this.#setConfirming(id, false);
    // The focused button goes with its row.
    this.#runAction('.panel', async (client, account) => {
      await client.revokeToken(id).catch((error: { code?: string }) => {
        // It was revoked somewhere else.
        if (error.code !== 'not_found') throw error;
      });
      return {
        tokens: account.tokens?.filter((other) => other.id !== id),
        created: account.created?.id === id ? undefined : account.created,
        confirming: undefined,
        announcement: this.#toolbay.t('accessRevoked', { name: this.#nameOf(token) }),
      };
    });
  }

  async #runAction(
    focus: string,
    action: (client: Client, account: Account) => Promise<Partial<Account>>,
  ): Promise<void> {
    const account = this.#account;
    if (!account.client) return;
    this.#setState({ isBusy: true, error: undefined });
    const change = await action(account.client, account).catch(
      (error: Error): Partial<Account> => ({ error: error.message }),
    );
    if (account === this.#account) this.#setState({ ...change, isBusy: false }, change.error ? undefined : focus);
  }
}
