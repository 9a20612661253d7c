import { html, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import type { Client } from '../../client/create-client.js';
import { ConnectedElement } from '../../connected-element.js';
import { reportChanges } from '../../controllers/change-reporter.js';
import { ListWindow, listWindowStyles } from '../../controllers/list-window.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { focusStop, moveByArrow, stopsIn } from '../../picker/arrow-keys.js';
import { failureNotice, refusalNotice } from '../../picker/notices.js';
import { FORWARDED_PARTS } from '../../picker/parts.js';
import type { GatewayStore } from '../../state/gateway-store.js';
import type { Matches, ToolGroup } from '../../state/tool-group.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { styles } from './styles.js';

/**
 * The whole picker, inline: for a settings page or a sidebar. It also exposes the parts of its search, modes, groups and footer.
 *
 * @tag tools-panel
 * @slot header - Above the search field.
 * @slot footer - Under the count.
 * @slot empty - Shown when there are no tools.
 * @csspart panel - The box around the picker.
 * @csspart profiles - The button that shows the profiles, and then their list.
 * @csspart list - The scrolling list.
 * @csspart heading - The name of a source, above its groups.
 * @csspart notice - A message about the connection or a refused change.
 * @fires {ToolToggleEvent} tool-toggle - Before a tool's switch moves. Cancel it to keep the switch as it is.
 * @fires {GroupToggleEvent} group-toggle - Before a group's switch moves. Cancellable.
 * @fires {ModeChangeEvent} mode-change - Before a mode is chosen. Cancellable.
 * @fires {ToolsSearchEvent} tools-search - Before the list is filtered. Cancellable.
 * @fires {ToolsErrorEvent} tools-error - A change was refused and undone. Cancel it to show your own message.
 * @fires {ToolsReminderEvent} tools-reminder - A reminder is due. Cancel it to show your own notice.
 * @fires {ToolsChangeEvent} tools-change - The catalog loaded, or switches moved, here or anywhere else. Does not bubble.
 */
export class ToolsPanel extends ConnectedElement {
  static override styles = [baseStyles, listWindowStyles, styles];

  /** Pins a profile. Without one, it follows the user's active profile. */
  @property() profile?: string;

  readonly #toolbay = new ToolbayController(this, PICKER_STRINGS, {
    provide: true,
    // Most keystrokes find the same tools, and then a thousand groups need not be placed again.
    watch: (): unknown[] => {
      const { catalog, view } = this.#toolbay;
      const matches = view.matchesIn(catalog);
      return [
        matches?.size ? matches : view.query,
        view.expansions,
        view.refusal,
        catalog?.totals,
        catalog?.mode,
        catalog?.failure,
      ];
    },
  });
  readonly #window = new ListWindow<ToolGroup>(this);
  #shown?: { matches?: Matches; query: string };
  #showsProfiles = false;

  constructor() {
    super();
    this.#toolbay.view.inPanel = true;
    reportChanges(this, this.#toolbay);
  }

  /** The text searched for. */
  get query(): string {
    return this.#toolbay.view.query;
  }
  set query(query: string) {
    this.#toolbay.view.search(query);
  }

  /** Moves focus to the search field. */
  override focus(options?: FocusOptions): void {
    if (!this.isConnected) return;
    // Focusing forces a layout. Done now, it comes before the groups have rendered and does not include them.
    this.performUpdate();
    this.renderRoot.querySelector('tool-search')?.focus(options);
  }

  protected override render(): TemplateResult {
    const { catalog, view } = this.#toolbay;
    const matches = view.matchesIn(catalog);
    const groups = matches ? [...matches.keys()] : (catalog?.groups ?? []);
    if (view.query !== this.#shown?.query && matches !== this.#shown?.matches) {
      this.#window.reset();
      if (this.#scrolled) this.#scrolled.scrollTop = 0;
    }
    this.#shown = { matches, query: view.query };
    const list = this.#window.render(
      groups,
      (group) => group.info.id,
      (group, index) => this.#item(group, groups[index - 1]),
      (group) => 1 + (view.isExpanded(group.info.id) ? (matches?.get(group) ?? group.tools).length : 0),
    );
    return html`<div class="panel" part="panel" @keydown=${this.#handleKeydown} @focusin=${() => catalog?.findPageTools()}>
      <slot name="header"></slot>
      <div class="top">
        <tool-search exportparts=${FORWARDED_PARTS}></tool-search>
        <mode-selector exportparts=${FORWARDED_PARTS} ?hidden=${!catalog?.builtins.length}></mode-selector>
        ${this.#profiles()}
      </div>
      ${failureNotice(this.#toolbay)}
      <div class="list" part="list" @scroll=${this.#handleScroll}>${groups.length ? list : this.#empty()}</div>
      ${refusalNotice(this.#toolbay)}
      <tools-footer exportparts=${FORWARDED_PARTS} ?hidden=${!catalog?.totals}></tools-footer>
      <slot name="footer"></slot>
    </div>`;
  }

  /** The control loads for those who use a profile or ask for one. */
  #profiles(): unknown {
    const { catalog, t } = this.#toolbay;
    this.#showsProfiles ||= !!catalog?.profile;
    if (this.#showsProfiles) {
      import('../tool-profiles/index.js');
      return html`<tool-profiles part="profiles"></tool-profiles>`;
    }
    const show = (): void => {
      this.#showsProfiles = true;
      this.focus();
      this.requestUpdate();
    };
    // Only a gateway's store has either.
    const { options, listProfiles } = (catalog?.store ?? {}) as Partial<GatewayStore & Client>;
    return html`<button class="button small" part="profiles" ?hidden=${!catalog?.totals || !(options || listProfiles)} @click=${show}>${t('profiles')}</button>`;
  }

  #item({ info: { id, source }, section, showsStatus }: ToolGroup, previous?: ToolGroup): TemplateResult {
    const key = id.slice(source.length + 1);
    const heading = html`<p class="small heading" part="heading">${this.#toolbay.t(section)}</p>`;
    return html`<div>
      ${section === previous?.section ? nothing : heading}
      ${
        showsStatus
          ? html`<mcp-category class="group" exportparts=${FORWARDED_PARTS} group=${id} server=${source === 'mcp' ? key : nothing}></mcp-category>`
          : source === 'builtin'
            ? html`<tool-category class="group" exportparts=${FORWARDED_PARTS} category=${key}></tool-category>`
            : html`<webmcp-section class="group" exportparts=${FORWARDED_PARTS} origin=${key}></webmcp-section>`
      }
    </div>`;
  }

  #empty(): unknown {
    const { catalog, view, t } = this.#toolbay;
    let message: unknown = html`<slot name="empty">${t('noTools')}</slot>`;
    if (!catalog) message = t('noGateway');
    else if (!catalog.totals) message = catalog.failure ? '' : t('loading');
    else if (view.searching) message = t('noMatches', { query: view.query.trim() });
    return message && html`<p class="empty">${message}</p>`;
  }

  /** The list, once it has scrolled. Touching `scrollTop` forces a layout, so a keystroke does so only if it must. */
  #scrolled?: Element;

  #handleScroll(event: Event): void {
    const list = event.target as Element;
    this.#scrolled = list.scrollTop ? list : undefined;
  }

  #handleKeydown(event: KeyboardEvent): void {
    const { key } = event;
    const target = event.target as Element;
    if (!this.renderRoot.contains(target) || event.isComposing || event.altKey || event.ctrlKey || event.metaKey)
      return;
    // A page cannot see that a field in a shadow root has focus, and would take typing for its shortcuts.
    if (key !== 'Tab' && key !== 'Escape') event.stopPropagation();
    if (target.localName === 'tool-profiles') return;
    const list = this.renderRoot.querySelector('.list') as Element;
    const inSearch = target.localName === 'tool-search';
    if (list.contains(target) && moveByArrow(event, list)) return;

    if (key === 'ArrowDown' && !list.contains(target)) {
      // After typing, Down and Space switch the first match.
      const [header, row] = stopsIn(list);
      const first = this.#toolbay.view.searching && row?.role === 'switch' ? row : header;
      event.preventDefault();
      if (first) focusStop(first);
    } else if (key === 'ArrowUp') {
      event.preventDefault();
      this.focus();
    } else if (/^(\S|Backspace)$/u.test(key) && !inSearch) {
      // The key then lands in the field.
      this.focus();
    }
  }
}
