import { html, LitElement, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import type { AskChange, AskOverview, AskSource } from '../../../core/approval-wire.js';
import { groupAskOf, toAskSettings } from '../../../core/ask.js';
import { WHOLE_GROUP } from '../../../core/choices.js';
import { totalsOf } from '../../../core/enablement.js';
import type { Client } from '../../client/create-client.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure } from '../../picker/notices.js';
import { clientOf } from '../../state/client-of.js';
import type { LiveTool, ToolGroup } from '../../state/tool-group.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { DETAIL_STRINGS } from './strings.js';
import { styles } from './styles.js';

/** Laying out a description of a megabyte would stall the page. */
const SHOWN_CHARACTERS = 20_000;

/**
 * What the picker opens under a tool or a group: the whole description, "ask first", and what has changed. It takes
 * its gateway from a provider or a picker around it.
 *
 * @tag tool-details
 * @csspart details - The box.
 * @fires {AskChangeEvent} ask-change - Before "ask first" is set or unset, or "always allow" is taken back. Cancellable.
 */
export class ToolDetails extends LitElement {
  static override styles = [baseStyles, formStyles, styles];

  /** A group's id, such as `mcp:docs`. */
  @property() group = '';
  /** A tool's original name, or `*` for the whole group. */
  @property() tool = WHOLE_GROUP;

  readonly #toolbay = new ToolbayController(this, { ...PICKER_STRINGS, ...DETAIL_STRINGS });
  #overview?: AskOverview;
  /** The catalog's groups when the overview was last read. Each load of the catalog replaces them. */
  #loadedFor?: unknown;
  /** What the box shows until the catalog has caught up. */
  #wanted?: boolean;
  #isBusy = false;
  #error?: string;

  get #client(): Client | undefined {
    return clientOf(this.#toolbay.catalog?.store);
  }

  protected override updated(): void {
    const groups = this.#toolbay.catalog?.groups;
    if (groups === this.#loadedFor) return;
    this.#loadedFor = groups;
    void this.#loadOverview();
  }

  protected override render(): unknown {
    const { catalog, t } = this.#toolbay;
    if (!catalog?.totals) return nothing;
    const group = catalog.groupsById.get(this.group);
    const isGroup = this.tool === WHOLE_GROUP;
    const tool = group?.byOriginalName.get(this.tool);
    const body = isGroup ? group && this.#groupDetails(group) : tool && this.#toolDetails(tool);
    // Otherwise a click here would toggle the row around it, and the row's tooltip would show.
    return html`<div class="details ${isGroup ? 'group' : ''}" part="details" tabindex="-1" title=""
      @click=${(event: Event) => event.stopPropagation()} @keydown=${this.#handleKeydown}>
      ${body ?? html`<p class="small">${t('detailsGone')}</p>`}
    </div>`;
  }

  #toolDetails({ name, description, ask, alwaysAllowed, change }: LiveTool): TemplateResult {
    const { t } = this.#toolbay;
    if (change) import('../tool-change/index.js');
    // The agent asks about a page's own tools without being told to, so those can have a grant and no `ask`.
    const isGranted = ask
      ? alwaysAllowed
      : this.#overview?.grants.some(({ group, tool }) => group === this.group && tool === this.tool);
    return html`<code class="small"><bdi>${name}</bdi></code>
      ${description && !change ? html`<p class="description" tabindex="0" dir="auto">${description.slice(0, SHOWN_CHARACTERS)}</p>` : nothing}
      ${this.#askCheckbox(t('detailsAsk'), ask)}
      ${isGranted ? this.#actionRow(t('detailsAlways'), t('detailsTakeBack'), () => this.#setAsk({ always: false })) : nothing}
      ${this.#errorNote()} ${change ? html`<tool-change tool=${name}></tool-change>` : nothing}`;
  }

  #groupDetails({ info, tools }: ToolGroup): TemplateResult {
    const { t } = this.#toolbay;
    const { enabled, total, tokens } = totalsOf(tools, 0);
    const marked = tools.filter(({ change }) => change);
    const added = marked.filter(({ change }) => change === 'new').length;
    const changed = marked.length - added;
    const counts = [changed && t('detailsChanged', { count: changed }), added && t('detailsNew', { count: added })];
    // The gateway describes no group for a site that shares nothing.
    const overview = this.#overview;
    const ask = info.ask ?? (overview && groupAskOf(info.id, toAskSettings(overview), overview.rules));
    const acceptAll = (): Promise<void> => this.#send((client) => client.acceptChanges(marked));
    return html`<p class="small">${t('count', { enabled, count: total })}, ${t('tokens', { count: tokens })}</p>
      ${this.#askCheckbox(t('detailsAskGroup'), ask)}
      ${marked.length ? this.#actionRow(counts.filter(Boolean).join(' '), t('detailsAcceptAll'), acceptAll) : nothing}
      ${this.#errorNote()}`;
  }

  #askCheckbox(label: string, source: AskSource | undefined): unknown {
    if (!this.#client) return nothing;
    const isFixed = source === 'policy';
    if (this.#wanted === !!source) this.#wanted = undefined;
    const toggle = (event: Event): Promise<void> => this.#setAsk({ ask: (event.target as HTMLInputElement).checked });
    return html`<label>
        <input type="checkbox" .checked=${live(this.#wanted ?? !!source)} ?disabled=${isFixed} @change=${toggle} />${label}
      </label>
      ${isFixed ? html`<p class="small">${this.#toolbay.t('detailsAskPolicy')}</p>` : nothing}`;
  }

  #actionRow(text: string, action: string, act: () => Promise<void>): TemplateResult {
    const press = (): void => {
      // The button is about to go.
      this.renderRoot.querySelector<HTMLElement>('.details')?.focus();
      void act();
    };
    return html`<p class="line"><span>${text}</span><button class="button" @click=${press}>${action}</button></p>`;
  }

  #errorNote(): unknown {
    return this.#error ? html`<p class="small danger" role="alert">${this.#error}</p>` : nothing;
  }

  #handleKeydown(event: KeyboardEvent): void {
    if (event.key.startsWith('Arrow')) event.stopPropagation();
  }

  async #loadOverview(): Promise<void> {
    const loadedFor = this.#loadedFor;
    const overview = await this.#client?.getAsk().catch(() => undefined);
    if (loadedFor !== this.#loadedFor) return;
    this.#overview = overview;
    this.requestUpdate();
  }

  async #setAsk(setting: Pick<AskChange, 'ask' | 'always'>): Promise<void> {
    const change = { group: this.group, ...(this.tool !== WHOLE_GROUP && { tool: this.tool }), ...setting };
    if (this.#isBusy || !emit(this, 'ask-change', change)) return this.requestUpdate();
    this.#wanted = setting.ask;
    await this.#send((client) => client.setAsk(change));
  }

  async #send(request: (client: Client) => Promise<unknown>): Promise<void> {
    const client = this.#client;
    if (!client || this.#isBusy) return;
    this.#isBusy = true;
    this.#error = undefined;
    try {
      await request(client);
    } catch (error) {
      this.#wanted = undefined;
      this.#error = describeFailure(error as Error, this.#toolbay.t);
    }
    this.#isBusy = false;
    this.requestUpdate();
  }
}
