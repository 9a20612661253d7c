import { html, nothing, type ReactiveElement, type TemplateResult } from 'lit';
import type { ServerInput } from '../../../core/wire.js';
import type { Client } from '../../client/create-client.js';
import type { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { isHttpUrl, parseServers, SnippetError, suggestName } from './snippet.js';
import type { SERVER_STRINGS } from './strings.js';

type Translate = ToolbayController<typeof SERVER_STRINGS>['t'];

/** The form under the list. What was typed stays until all of it has been added. */
export class AddServerForm {
  readonly #host: ReactiveElement;
  readonly #t: Translate;
  readonly #onAdded: (names: string[]) => void;
  #url?: string;
  #errors: string[] = [];
  #busy = false;
  /** So that a second try at a snippet of several servers skips those that went in. */
  #added = new Set<string>();

  constructor(host: ReactiveElement, t: Translate, onAdded: (names: string[]) => void) {
    this.#host = host;
    this.#t = t;
    this.#onAdded = onAdded;
  }

  render(client: Client): TemplateResult {
    const t = this.#t;
    const submit = (event: SubmitEvent): void => {
      event.preventDefault();
      if (!this.#busy) this.#submit(client, event.target as HTMLFormElement);
    };
    return html`<form part="form" novalidate @submit=${submit}>
      <div class="field">
        <label for="source">${t('serverSource')}</label>
        <textarea
          id="source"
          name="source"
          dir="ltr"
          rows="2"
          spellcheck="false"
          autocapitalize="off"
          placeholder="https://example.com/mcp"
          aria-describedby="source-hint errors"
          aria-invalid=${this.#errors.length > 0}
          @input=${this.#handleInput}
          @keydown=${this.#handleKeydown}
        ></textarea>
        <p class="small" id="source-hint">${t('serverSourceHint')}</p>
      </div>
      ${this.#url ? this.#details(this.#url) : nothing}
      <div class="danger" id="errors" role="alert">${this.#errors.map((error) => html`<p>${error}</p>`)}</div>
      <button class="button primary" aria-disabled=${this.#busy}>${t(this.#busy ? 'serverAdding' : 'serverAdd')}</button>
    </form>`;
  }

  #details(url: string): TemplateResult {
    const t = this.#t;
    return html`<div class="details">
      <div class="field">
        <label for="name">${t('serverName')}</label>
        <input id="name" name="name" autocomplete="off" placeholder=${suggestName(url)} aria-describedby="name-hint" />
        <p class="small" id="name-hint">${t('serverNameHint')}</p>
      </div>
      <div class="field">
        <label for="key">${t('serverKey')}</label>
        <input id="key" name="key" type="password" autocomplete="new-password" aria-describedby="key-hint" />
        <p class="small" id="key-hint">${t('serverKeyHint')}</p>
      </div>
    </div>`;
  }

  readonly #handleInput = (event: Event): void => {
    const text = (event.target as HTMLTextAreaElement).value.trim();
    this.#url = isHttpUrl(text) ? text : undefined;
    this.#errors = [];
    this.#host.requestUpdate();
  };

  /** A URL has one line, so Enter sends it. */
  readonly #handleKeydown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.isComposing || !(this.#url || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    (event.target as HTMLTextAreaElement).form?.requestSubmit();
  };

  async #readServers(form: HTMLFormElement): Promise<ServerInput[]> {
    const fields = new FormData(form);
    const [name, key] = ['name', 'key'].map((field) => String(fields.get(field) ?? '').trim());
    const headers = key ? { Authorization: `Bearer ${key.replace(/^Bearer\s+/i, '')}` } : undefined;
    const servers = await parseServers(String(fields.get('source')));
    return servers.map((server) => ({ ...server, ...(name && { id: name }), ...(headers && { headers }) }));
  }

  async #submit(client: Client, form: HTMLFormElement): Promise<void> {
    const errors: string[] = [];
    const names: string[] = [];
    let cancelled = false;
    this.#busy = true;
    this.#errors = [];
    this.#host.requestUpdate();
    const servers = await this.#readServers(form).catch((error: Error) => {
      errors.push(error instanceof SnippetError ? this.#t(error.key, error.values) : error.message);
      return [];
    });
    for (const server of servers) {
      // Headers hold keys, and an event reaches every script on the page.
      const { headers: _headers, ...shown } = server;
      if (this.#added.has(JSON.stringify(server))) continue;
      if (!emit(this.#host, 'server-add', { server: shown })) {
        cancelled = true;
        continue;
      }
      try {
        await client.addServer(server);
        this.#added.add(JSON.stringify(server));
        names.push(server.id);
      } catch (error) {
        errors.push(this.#t('serverRefused', { name: server.id, reason: (error as Error).message }));
      }
    }
    if (!errors.length && !cancelled) {
      form.reset();
      this.#url = undefined;
      this.#added.clear();
    }
    this.#busy = false;
    this.#errors = errors;
    form.querySelector('textarea')?.focus();
    this.#host.requestUpdate();
    if (names.length) this.#onAdded(names);
  }
}
