import { html, noChange, nothing, type TemplateResult } from 'lit';
import { groupChange, WHOLE_GROUP } from '../../../core/choices.js';
import { nextGroupState } from '../../../core/enablement.js';
import { ListWindow } from '../../controllers/list-window.js';
import { ToolbayController, type ToolbayHost } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { focusStop, moveByArrow } from '../../picker/arrow-keys.js';
import { type PickerController, refusalNotice } from '../../picker/notices.js';
import type { LiveTool, ToolGroup } from '../../state/tool-group.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { CHEVRON, icon, LOCK } from '../../theme/icons.js';
import { type GroupSummary, summarise } from './group-summary.js';

/** A row shows one line and a tooltip. Laying out a description of a megabyte would stall the page. */
const SHOWN_CHARACTERS = 600;
const CHECKED = { on: 'true', off: 'false', mixed: 'mixed' } as const;

type GroupHost = ToolbayHost & { expanded: boolean };

/** What a kind of group adds to the header and under it. */
export interface GroupExtras {
  before?: unknown;
  after?: unknown;
  note?: unknown;
}

/** One group's header and rows: what categories, servers and sites have in common. */
export class GroupController {
  readonly toolbay: PickerController;
  readonly #host: GroupHost;
  readonly #id: () => string;
  readonly #window: ListWindow<LiveTool>;
  /** The original name of the tool whose details are open, or `*` for the group's. */
  #openDetails?: string;
  #summary?: GroupSummary;
  #shown?: { tools: LiveTool[]; query: string };

  constructor(host: GroupHost, id: () => string) {
    this.#host = host;
    this.#id = id;
    this.#window = new ListWindow(host);
    this.toolbay = new ToolbayController(host, PICKER_STRINGS, {
      watch: () => [
        this.#group?.version,
        this.#expanded,
        this.#tools,
        this.toolbay.view.searching,
        this.toolbay.view.refusal,
      ],
    });
  }

  get #group(): ToolGroup | undefined {
    return this.toolbay.catalog?.groupsById.get(this.#id());
  }

  /** Those that match the search. */
  get #tools(): LiveTool[] | undefined {
    const { catalog, view } = this.toolbay;
    const group = this.#group;
    return group && (view.searching ? view.matchesIn(catalog)?.get(group) : group.tools);
  }

  get #expanded(): boolean {
    return this.toolbay.view.isExpanded(this.#id(), this.#host.expanded);
  }

  render(extras?: (group: ToolGroup) => GroupExtras): unknown {
    // A search opens every group, and the panel has just removed those that this pushed out of view.
    if (!this.#host.isConnected) return noChange;
    const { view, t } = this.toolbay;
    const group = this.#group;
    const tools = this.#tools ?? [];
    const expanded = this.#expanded;
    if (!expanded || (tools !== this.#shown?.tools && view.query !== this.#shown?.query)) this.#window.reset();
    this.#shown = { tools, query: view.query };
    if (!group || (!tools.length && (view.searching || !group.showsStatus))) return nothing;

    const { title, status } = group.info;
    const { before, after, note } = extras?.(group) ?? {};
    // Summing up thousands of tools costs as much as the rows do, so it waits until they change.
    if (this.#summary?.tools !== tools || this.#summary.version !== group.version)
      this.#summary = summarise(group, tools);
    const { enabled, total, change, state, isLocked } = this.#summary;
    const rows = (): unknown =>
      total
        ? this.#window.render(
            tools,
            (tool) => tool.name,
            (tool, index) => this.#row(tool, index),
          )
        : status === 'ready'
          ? html`<p class="note small">${t('emptyGroup')}</p>`
          : nothing;
    return html`<div class="group" part="group" role="group" aria-label=${title} @keydown=${this.#handleKeydown}>
      <div class="header" part="header">
        <button class="expander" data-stop aria-expanded=${expanded} @click=${() => view.expand(this.#id(), !expanded)}>
          ${icon(CHEVRON, 'chevron')}${before}<bdi class="clip title" part="title" title=${title}>${title}</bdi>${after}
          <span class="small count" part="group-count" ?hidden=${!total}>${t('groupCount', { enabled, total })}</span>
        </button>
        <slot name="actions"></slot>
        ${this.#detailsButton(WHOLE_GROUP, title, change ?? (group.info.ask && 'asks'))}
        <button
          class="switch"
          part="switch"
          role="checkbox"
          ?hidden=${!total}
          aria-checked=${CHECKED[state]}
          aria-disabled=${isLocked}
          aria-label=${t(view.searching ? 'matchesSwitch' : 'groupSwitch', { title })}
          @click=${() => this.#toggleGroup(group, tools)}
        ></button>
      </div>
      ${this.#details(WHOLE_GROUP)}${refusalNotice(this.toolbay, this.#host)}${note}${expanded ? rows() : nothing}
    </div>`;
  }

  #row(tool: LiveTool, index: number): TemplateResult {
    const { t } = this.toolbay;
    const name = tool.title || tool.originalName;
    const description = tool.description.slice(0, SHOWN_CHARACTERS);
    const reason = tool.locked;
    return html`<div class="row" part="row" title=${description} @click=${() => this.#toggleTool(tool)}>
      <div class="text">
        <div class="line">
          <bdi class="clip" part="name">${name}</bdi>
          <span class="small cost" part="cost">${t('tokens', { count: tool.tokens })}</span>
        </div>
        <div class="small about" id="about-${index}" part="description">
          <bdi class="clip">${description}</bdi>
          ${reason ? html`<span class="lock warning" part="locked">${icon(LOCK)}${t('locked', { reason })}</span>` : nothing}
        </div>
      </div>
      ${this.#detailsButton(tool.originalName, name, tool.change ?? (tool.ask && !tool.alwaysAllowed && 'asks'))}
      <button
        class="switch"
        part="switch"
        role="switch"
        data-stop
        aria-checked=${tool.enabled}
        aria-disabled=${!!reason}
        aria-label=${name}
        aria-describedby="about-${index}"
      ></button>
      ${this.#details(tool.originalName)}
    </div>`;
  }

  #detailsButton(subject: string, name: string, mark?: 'new' | 'changed' | 'asks' | false): TemplateResult {
    const { t } = this.toolbay;
    const isOpen = this.#openDetails === subject;
    const toggle = (event: Event): void => {
      event.stopPropagation();
      this.#openDetails = isOpen ? undefined : subject;
      this.#host.requestUpdate();
      import('../tool-details/index.js');
    };
    const word = mark ? t(mark) : '';
    return html`<button class="small more ${mark}" part="more" aria-expanded=${isOpen} aria-label="${word} ${t('details', { name })}" @click=${toggle}>${word || '⋯'}</button>`;
  }

  #details(subject: string): unknown {
    return this.#openDetails === subject
      ? html`<tool-details group=${this.#id()} tool=${subject}></tool-details>`
      : nothing;
  }

  #toggleTool(tool: LiveTool): void {
    const enabled = !tool.enabled;
    if (!tool.locked && emit(this.#host, 'tool-toggle', { tool, enabled })) this.#setTools([tool], enabled);
  }

  #toggleGroup({ info }: ToolGroup, shown: LiveTool[]): void {
    const tools = shown.filter((tool) => !tool.locked);
    const enabled = nextGroupState(tools);
    if (!tools.length || !emit(this.#host, 'group-toggle', { group: info, tools, enabled })) return;
    if (this.toolbay.view.searching) this.#setTools(tools, enabled);
    else this.toolbay.change(groupChange(info.id, enabled), (store) => store.setGroup(info.id, enabled));
  }

  #setTools(tools: LiveTool[], enabled: boolean): void {
    const group = this.#id();
    const set = tools.map((tool) => ({ group, tool: tool.originalName, enabled }));
    this.toolbay.change({ set }, (store) =>
      store.setGroupTools(group, Object.fromEntries(set.map((row) => [row.tool, enabled]))),
    );
  }

  readonly #handleKeydown = (event: KeyboardEvent): void => {
    const { view } = this.toolbay;
    const root = this.#host.renderRoot;
    // Slotted controls keep their keys.
    if (!root.contains(event.target as Node)) return;
    if (!view.inPanel) moveByArrow(event, root);
    const way = { ArrowRight: 'ltr', ArrowLeft: 'rtl' }[event.key];
    if (!way || event.altKey || event.metaKey) return;
    event.preventDefault();
    const expand = way === getComputedStyle(this.#host).direction;
    const expander = root.querySelector('.expander') as HTMLElement;
    if (expander.parentElement?.contains(event.target as Node)) view.expand(this.#id(), expand);
    else if (!expand) focusStop(expander);
  };
}
