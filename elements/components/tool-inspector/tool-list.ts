import { html, nothing, type ReactiveController, type ReactiveElement, type TemplateResult } from 'lit';
import { createMatcher } from '../../../core/search.js';
import type { LiveTool, ToolGroup } from '../../state/tool-group.js';
import type { PICKER_STRINGS } from '../../strings/picker-strings.js';
import type { Values } from '../../strings/translate.js';
import { icon, LENS } from '../../theme/icons.js';
import type { INSPECTOR_STRINGS } from './strings.js';

const PAGE = 100;

export type InspectorText = (key: keyof (typeof PICKER_STRINGS & typeof INSPECTOR_STRINGS), values?: Values) => string;

/** A search field over a list of tools. The focus stays in the field, so the whole list is one stop for Tab. */
export class ToolList implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #t: InspectorText;
  readonly #choose: (tool: LiveTool) => void;
  #query = '';
  #limit = PAGE;
  #matches: LiveTool[] = [];
  #found: unknown[] = [];
  #active = -1;
  #scrolledTo?: string;

  constructor(host: ReactiveElement, t: InspectorText, choose: (tool: LiveTool) => void) {
    this.#host = host;
    this.#t = t;
    this.#choose = choose;
    host.addController(this);
  }

  render(groups: ToolGroup[], selected?: string): TemplateResult {
    const t = this.#t;
    const query = this.#query;
    if (this.#found[0] !== groups || this.#found[1] !== query) {
      const matches = createMatcher(query);
      this.#matches = groups.flatMap((group) => group.tools.filter((tool) => matches(tool.searchable)));
      this.#found = [groups, query];
      this.#active = Math.min(this.#active, this.#matches.length - 1);
    }
    const shown = this.#matches.slice(0, this.#limit);
    const left = this.#matches.length - shown.length;
    const byGroup = new Map<string, TemplateResult[]>();
    for (const [index, tool] of shown.entries()) {
      if (!byGroup.has(tool.group)) byGroup.set(tool.group, []);
      byGroup.get(tool.group)?.push(this.#option(tool, index, tool.name === selected));
    }
    const section = ({ info }: ToolGroup): TemplateResult => html`<div role="group" aria-label=${info.title}>
      <p class="small clip group" aria-hidden="true"><bdi>${info.title}</bdi></p>${byGroup.get(info.id)}
    </div>`;
    const more = (): void => {
      this.#limit += PAGE;
      if (left <= PAGE) this.#host.renderRoot.querySelector('input')?.focus();
      this.#host.requestUpdate();
    };
    return html`<div class="list" part="list">
      <div class="search">
        ${icon(LENS)}
        <input part="search" type="search" role="combobox" autocomplete="off" spellcheck="false" placeholder=${t('search')}
          aria-label=${t('search')} aria-controls="tools" aria-expanded=${shown.length > 0} aria-autocomplete="list"
          aria-activedescendant=${this.#active < 0 ? nothing : `tool-${this.#active}`} .value=${query} @input=${this.#handleInput} @keydown=${this.#handleKeydown} />
      </div>
      <div id="tools" role="listbox" tabindex="-1" aria-label=${t('tools')} ?hidden=${!shown.length}>
        ${groups.filter(({ info }) => byGroup.has(info.id)).map(section)}
      </div>
      ${left > 0 ? html`<button class="button small rest" @click=${more}>${t('inspectorMore', { count: left })}</button>` : nothing}
      <p class=${shown.length ? 'unseen' : 'small none'} role="status">${this.#summary()}</p>
    </div>`;
  }

  hostUpdated(): void {
    const root = this.#host.renderRoot;
    const option = root.querySelector('.active') ?? root.querySelector('[aria-selected=true]');
    const list = root.querySelector('#tools');
    const place = `${option?.id} ${this.#query}`;
    if (!option || !list || place === this.#scrolledTo) return;
    this.#scrolledTo = place;
    // Not scrollIntoView, which would move the page too.
    const box = option.getBoundingClientRect();
    const view = list.getBoundingClientRect();
    list.scrollTop += Math.min(0, box.top - view.top - box.height) + Math.max(0, box.bottom - view.bottom);
  }

  #summary(): string {
    const count = this.#matches.length;
    if (!this.#query.trim()) return count ? '' : this.#t('noTools');
    return count ? this.#t('matches', { count }) : this.#t('noMatches', { query: this.#query });
  }

  #option(tool: LiveTool, index: number, selected: boolean): TemplateResult {
    const click = (): void => {
      this.#active = index;
      this.#choose(tool);
    };
    return html`<div id="tool-${index}" class=${index === this.#active ? 'active' : ''} part="option" role="option" aria-selected=${selected} @click=${click}>
      <bdi class="clip">${tool.title || tool.originalName}</bdi>
      ${tool.enabled ? nothing : html`<span class="small">${this.#t('inspectorOff')}</span>`}
    </div>`;
  }

  readonly #handleInput = (event: Event): void => {
    this.#query = (event.target as HTMLInputElement).value;
    this.#active = this.#query.trim() ? 0 : -1;
    this.#limit = PAGE;
    this.#host.requestUpdate();
  };

  readonly #handleKeydown = (event: KeyboardEvent): void => {
    const active = this.#matches[this.#active];
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (event.isComposing) return;
    if (step && this.#matches.length) {
      this.#active = Math.max(0, Math.min(this.#matches.length - 1, this.#active + step));
      if (this.#active >= this.#limit) this.#limit += PAGE;
    } else if (event.key === 'Enter' && active) this.#choose(active);
    else if (event.key === 'Escape' && this.#query) {
      this.#query = '';
      this.#active = -1;
    } else return;
    event.preventDefault();
    this.#host.requestUpdate();
  };
}
