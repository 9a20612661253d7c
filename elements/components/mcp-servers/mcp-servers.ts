import { html, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type { ServerInfo } from '../../../core/wire.js';
import type { Client } from '../../client/create-client.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure, failureNotice } from '../../picker/notices.js';
import { serverStatus, serverStatusStyles, toneOf } from '../../picker/server-status.js';
import { clientOf } from '../../state/client-of.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { AddServerForm } from './add-server-form.js';
import { SERVER_STRINGS } from './strings.js';
import { styles } from './styles.js';

/**
 * The user's MCP servers, each with its status and the cause, and a form that adds one by URL or config snippet.
 * It needs the `manage` scope, and `switch` for signing in to a server.
 *
 * @tag mcp-servers
 * @slot empty - Shown when there are no servers.
 * @csspart panel - The box around the list and the form.
 * @csspart server - One server.
 * @csspart title - A server's name.
 * @csspart status - A server's status.
 * @csspart note - Why a server is not connected, or what was left out.
 * @csspart notice - A message about the connection or a refused change.
 * @csspart form - The form that adds a server.
 * @fires {ServerAddEvent} server-add - Before a server is added. Cancellable. It does not carry the headers.
 * @fires {ServerRemoveEvent} server-remove - Before a server is removed, once the user has confirmed. Cancellable.
 * @fires {ServerReconnectEvent} server-reconnect - Before a server is reconnected. Cancellable.
 */
export class McpServers extends ConnectedElement {
  static override styles = [baseStyles, formStyles, serverStatusStyles, styles];

  /** Shows the servers' status, and no way to change them. */
  @property({ type: Boolean }) readonly = false;

  readonly #toolbay = new ToolbayController(this, { ...PICKER_STRINGS, ...SERVER_STRINGS }, { provide: true });
  readonly #form = new AddServerForm(this, this.#toolbay.t, (names) =>
    this.#announceAndReload(this.#toolbay.t('serverAdded', { names: names.join(', ') })),
  );
  #client?: Client;
  #servers?: ServerInfo[];
  /** What the catalog was when the list was last asked for. */
  #loadedFor: unknown[] = [];
  #loading?: AbortController;
  #loadError?: string;
  #error?: string;
  #announcement = '';
  #confirming?: string;
  #busy = new Set<string>();

  protected override updated(): void {
    const { catalog } = this.#toolbay;
    const state = [catalog?.groups, ...(catalog?.groups ?? []).map((group) => group.info)];
    if (!catalog?.totals || state.every((value, index) => value === this.#loadedFor[index])) return;
    this.#loadedFor = state;
    this.#load();
  }

  protected override render(): TemplateResult {
    const client = clientOf(this.#toolbay.catalog?.store);
    if (client !== this.#client) {
      // Another user's servers must not linger.
      this.#loading?.abort();
      this.#client = client;
      this.#loadedFor = [];
      this.#servers = this.#error = this.#loadError = undefined;
      this.#announcement = '';
    }
    const error = this.#error ?? (this.#toolbay.catalog?.failure ? undefined : this.#loadError);
    return html`<div class="panel" part="panel" tabindex="-1">
      ${failureNotice(this.#toolbay)}
      ${error ? html`<div class="notice danger" part="notice" role="alert"><span>${error}</span></div>` : nothing}
      ${this.#list()}
      ${client && this.#servers && !this.readonly ? this.#form.render(client) : nothing}
      <p class="unseen" role="status">${this.#announcement}</p>
    </div>`;
  }

  #list(): unknown {
    const { catalog, t } = this.#toolbay;
    const servers = this.#servers;
    const empty = (message: unknown): TemplateResult => html`<p class="empty">${message}</p>`;
    if (!this.#client) return empty(t('serversNeedGateway'));
    if (!servers) return catalog?.failure || this.#loadError ? nothing : empty(t('serversLoading'));
    if (!servers.length) return empty(html`<slot name="empty">${t('serversNone')}</slot>`);
    return html`<ul>${repeat(
      servers,
      (server) => `${server.owner} ${server.id}`,
      (server) => this.#item(server),
    )}</ul>`;
  }

  #item(server: ServerInfo): TemplateResult {
    const { t } = this.#toolbay;
    const { title, status, error, warnings = [], url, owner, tools } = server;
    const place = url ?? t(owner === 'config' ? 'serverOfConfig' : 'serverShared');
    // A shared server hides the user's own server with the same id, and signing in goes to the shared one.
    const isHidden = this.#servers?.find(({ id }) => id === server.id) !== server;
    const hasAccount = server.account && !isHidden && !this.readonly;
    const note = (text: string, tone: string): TemplateResult =>
      html`<p class="small note ${tone}" part="note" dir="auto">${text}</p>`;
    return html`<li part="server">
      <div class="about">
        <div class="line">
          <bdi class="title" part="title">${title}</bdi>
          <span role="status">${serverStatus(status, t(status === 'disabled' ? 'serverDisabled' : status))}</span>
        </div>
        <p class="small">${tools ? `${t('serverTools', { count: tools })} · ` : ''}<bdi>${place}</bdi></p>
      </div>
      ${this.readonly ? nothing : this.#actions(server)}
      ${hasAccount ? html`<mcp-sign-in exportparts="note" server=${server.id} compact></mcp-sign-in>` : nothing}
      ${error && !(hasAccount && status === 'unauthorized') ? note(error, toneOf(status)) : nothing}${warnings.map((warning) => note(warning, 'warning'))}
    </li>`;
  }

  #actions(server: ServerInfo): TemplateResult {
    const { t } = this.#toolbay;
    const { id, title, editable, status } = server;
    const busy = this.#busy.has(id);
    if (this.#confirming === id) {
      return html`<div class="actions" role="group" aria-label=${t('serverConfirm', { title })}>
        <span>${t('serverConfirm', { title })}</span>
        <button class="button danger" aria-disabled=${busy} @click=${() => this.#remove(server)}>${t('serverRemove')}</button>
        <button class="button" data-focus=${id} @click=${() => this.#setConfirming(id, false)}>${t('serverKeep')}</button>
      </div>`;
    }
    return html`<div class="actions">
      <button class="button" ?hidden=${status === 'disabled'} aria-disabled=${busy} aria-label=${t('serverReconnectLabel', { title })} @click=${() => this.#reconnect(server)}>
        ${t('serverReconnect')}
      </button>
      <button class="button" ?hidden=${!editable} data-focus=${id} aria-label=${t('serverRemoveLabel', { title })} @click=${() => this.#setConfirming(id, true)}>
        ${t('serverRemove')}
      </button>
    </div>`;
  }

  async #load(): Promise<void> {
    this.#loading?.abort();
    this.#loading = new AbortController();
    const { signal } = this.#loading;
    try {
      this.#servers = await this.#client?.listServers({ signal });
      this.#loadError = undefined;
    } catch (error) {
      if (!signal.aborted) this.#loadError = describeFailure(error as Error, this.#toolbay.t);
    }
    this.requestUpdate();
  }

  #announceAndReload(announcement: string): void {
    this.#announcement = announcement;
    this.#load();
  }

  async #setConfirming(id: string, asking: boolean): Promise<void> {
    this.#confirming = asking ? id : undefined;
    this.requestUpdate();
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>(`[data-focus="${CSS.escape(id)}"]`)?.focus();
  }

  #reconnect(server: ServerInfo): void {
    if (this.#busy.has(server.id) || !emit(this, 'server-reconnect', { server })) return;
    this.#runAction(server, async (client) => {
      await client.reconnectServer(server.id);
      this.#announceAndReload('');
    });
  }

  #remove(server: ServerInfo): void {
    if (this.#busy.has(server.id)) return;
    if (!emit(this, 'server-remove', { server })) return void this.#setConfirming(server.id, false);
    this.#runAction(server, async (client) => {
      await client.removeServer(server.id);
      this.#confirming = undefined;
      // The focused button goes with its row.
      this.renderRoot.querySelector<HTMLElement>('.panel')?.focus({ preventScroll: true });
      this.#announceAndReload(this.#toolbay.t('serverRemoved', { title: server.title }));
    });
  }

  async #runAction({ id }: ServerInfo, action: (client: Client) => Promise<void>): Promise<void> {
    this.#error = undefined;
    this.#busy.add(id);
    this.requestUpdate();
    try {
      if (this.#client) await action(this.#client);
    } catch (error) {
      this.#error = (error as Error).message;
    }
    this.#busy.delete(id);
    this.requestUpdate();
  }
}
