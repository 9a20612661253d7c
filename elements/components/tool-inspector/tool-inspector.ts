import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Client } from '../../client/create-client.js';
import type { GatewayError } from '../../client/gateway-error.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { markdownStyles } from '../../markdown/markdown-styles.js';
import { renderMarkdown } from '../../markdown/render-markdown.js';
import { describeFailure, failureNotice, refusalNotice } from '../../picker/notices.js';
import { clientOf } from '../../state/client-of.js';
import type { LiveTool } from '../../state/tool-group.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { disclosure, jsonTree, treeStyles } from '../tool-result/json-tree.js';
import { RESULT_STRINGS } from '../tool-result/strings.js';
import { formOfText } from '../tool-result/text-form.js';
import { ResultViewState } from '../tool-result/view-state.js';
import { INSPECTOR_STRINGS } from './strings.js';
import { styles } from './styles.js';
import { ToolList } from './tool-list.js';
import { ToolRunner } from './tool-runner.js';

/** How many tools keep their arguments and calls while the user looks at others. */
const KEPT_RUNNERS = 20;
const HINTS = [
  { key: 'readOnlyHint', word: 'inspectorReadOnly', tone: 'success' },
  { key: 'destructiveHint', word: 'inspectorDestructive', tone: 'warning' },
  { key: 'idempotentHint', word: 'inspectorIdempotent', tone: '' },
  { key: 'openWorldHint', word: 'inspectorOpenWorld', tone: '' },
] as const;
/** The catalog's fields, which are no part of what the server published. */
const CATALOG_FIELDS = ['originalName', 'source', 'group', 'enabled', 'tokens', 'locked', 'modes', 'context'];

/**
 * Choose a tool, read about it, and try it through the gateway. Running one needs the `call` scope. The events of
 * its `<tool-form>` and `<tool-call>` cards bubble out of it.
 *
 * @tag tool-inspector
 * @slot empty - Shown until a tool is chosen.
 * @slot actions - Buttons beside Run.
 * @csspart panel - The box around everything.
 * @csspart list - The search field and the tools.
 * @csspart search - The search field.
 * @csspart option - One tool in the list.
 * @csspart detail - The chosen tool's side.
 * @csspart title - The chosen tool's name.
 * @csspart hint - One thing that its server says of it, such as "Read-only".
 * @csspart description - Its description.
 * @csspart form - Its `<tool-form>`.
 * @csspart run - The Run button.
 * @csspart call - Each `<tool-call>`.
 * @csspart notice - Why it cannot be run, or a message about the connection.
 * @fires {ToolSelectEvent} tool-select - Before the user's choice of tool is shown. Cancellable.
 * @fires {ToolToggleEvent} tool-toggle - Before a tool that is off is switched on. Cancellable.
 * @fires {CallStartEvent} call-start - Before a call is made. Cancellable.
 * @fires {CallEndEvent} call-end - When a call has ended, if its tool is still the one shown.
 */
export class ToolInspector extends ConnectedElement {
  static override styles = [baseStyles, formStyles, markdownStyles, treeStyles, styles];

  /** Pins a profile. Without one, it follows the user's active profile. */
  @property() profile?: string;
  /** The chosen tool's name in the gateway. */
  @property({ reflect: true }) tool?: string;
  /** Leaves out the list, for a page that sets `tool` itself. */
  @property({ type: Boolean, attribute: 'no-list' }) noList = false;

  readonly #toolbay = new ToolbayController(
    this,
    { ...PICKER_STRINGS, ...RESULT_STRINGS, ...INSPECTOR_STRINGS },
    { provide: true },
  );
  readonly #list = new ToolList(this, this.#toolbay.t, (tool) => {
    if (emit(this, 'tool-select', { tool })) this.tool = tool.name;
  });
  readonly #viewState = new ResultViewState(this, this.#toolbay.t);
  /** Least recently shown first. */
  readonly #runners = new Map<string, ToolRunner>();
  #client?: Client;
  #definitionOf?: unknown;

  protected override update(changed: PropertyValues<this>): void {
    const client = clientOf(this.#toolbay.catalog?.store);
    if (client !== this.#client) {
      // Another user's arguments and results must not linger.
      for (const runner of this.#runners.values()) runner.close();
      this.#runners.clear();
      this.#client = client;
    }
    super.update(changed);
  }

  protected override render(): TemplateResult {
    const { catalog, t } = this.#toolbay;
    const client = this.#client;
    let body: unknown = nothing;
    if (!client) body = html`<p class="empty">${t('inspectorNeedsGateway')}</p>`;
    else if (catalog?.totals) {
      body = html`<div class="panes ${this.noList ? '' : 'listed'}">
        ${this.noList ? nothing : this.#list.render(catalog.groups, this.tool)}
        <div class="detail" part="detail" tabindex="-1">${this.#detail(client)}</div>
      </div>`;
    } else if (!catalog?.failure) body = html`<p class="empty" role="status">${t('loading')}</p>`;
    return html`<div class="panel" part="panel">${failureNotice(this.#toolbay)}${refusalNotice(this.#toolbay)}${body}</div>`;
  }

  #runnerOf(name: string, client: Client): ToolRunner {
    const runners = this.#runners;
    const runner = runners.get(name) ?? new ToolRunner(this, client, name);
    runners.delete(name);
    for (const [old, { isRunning }] of runners) if (runners.size >= KEPT_RUNNERS && !isRunning) runners.delete(old);
    runners.set(name, runner);
    return runner;
  }

  #detail(client: Client): TemplateResult {
    const { catalog, t } = this.#toolbay;
    const name = this.tool;
    if (!name) return html`<p class="empty"><slot name="empty">${t('inspectorChoose')}</slot></p>`;
    const groups = catalog?.groups ?? [];
    const tool = groups.flatMap((group) => group.tools.find((listed) => listed.name === name) ?? [])[0];
    const runner = this.#runnerOf(name, client);
    if (tool) runner.load(groups);
    const { calls } = runner;
    return html`${tool ? this.#about(tool, runner) : this.#notice(t('inspectorGone', { name }))}
      ${tool ? this.#form(tool, runner) : nothing}
      <div class="calls" role="group" aria-label=${t('inspectorCalls')} ?hidden=${!calls.length}>
        ${repeat(
          calls,
          (call) => call,
          (call) => call,
        )}
      </div>`;
  }

  #notice(text: string, action?: string, act?: () => void): TemplateResult {
    const click = (): void => {
      // The button goes with its notice.
      this.renderRoot.querySelector<HTMLElement>('.detail')?.focus({ preventScroll: true });
      act?.();
    };
    return html`<div class="notice warning" part="notice">
      <span role="status">${text}</span>${action ? html`<button class="button small" @click=${click}>${action}</button>` : nothing}
    </div>`;
  }

  #about(tool: LiveTool, { detail }: ToolRunner): TemplateResult {
    const { t } = this.#toolbay;
    const { title, originalName, name, description, tokens } = tool;
    const annotations = detail?.annotations ?? {};
    // The other hints have a meaning only for a tool that writes.
    const hints = HINTS.filter(
      ({ key }) => annotations[key] === true && !(annotations.readOnlyHint && /^(destr|idem)/.test(key)),
    );
    const prose = (): unknown =>
      formOfText(description, 'auto').kind === 'markdown'
        ? renderMarkdown(description)
        : html`<p class="prose" dir="auto">${description}</p>`;
    if (detail !== this.#definitionOf) this.#viewState.clear();
    this.#definitionOf = detail;
    const definition = (): unknown => {
      const fields = Object.entries(detail ?? {}).filter(([key]) => !CATALOG_FIELDS.includes(key));
      return jsonTree(this.#viewState, 'definition', Object.fromEntries(fields));
    };
    return html`<div class="about">
      <div>
        <p class="title" part="title" role="heading" aria-level="2"><bdi>${title || originalName}</bdi></p>
        <p class="small"><bdi class="name">${name}</bdi> · <bdi>${t('tokens', { count: tokens })}</bdi></p>
      </div>
      <ul aria-label=${t('inspectorHints')} title=${t('inspectorHints')} ?hidden=${!hints.length}>
        ${hints.map(({ word, tone }) => html`<li class="small ${tone}" part="hint">${t(word)}</li>`)}
      </ul>
      <div part="description" ?hidden=${!description}>${guard([description], prose)}</div>
      ${detail ? disclosure(this.#viewState, 'about', html`<span class="small">${t('inspectorDefinition')}</span>`, definition) : nothing}
    </div>`;
  }

  #form(tool: LiveTool, runner: ToolRunner): TemplateResult {
    const { t } = this.#toolbay;
    const { detail, failure, form, refused } = runner;
    if (!detail) {
      if (!failure) return html`<p class="small" role="status">${t('inspectorLoading')}</p>`;
      if (tool.source === 'webmcp' && (failure as GatewayError).status === 404)
        return this.#notice(t('inspectorPageOnly'));
      return this.#notice(describeFailure(failure, t), t('retry'), () => runner.retry());
    }
    const submit = (event: Event): void => {
      event.preventDefault();
      if (tool.enabled) runner.run();
    };
    let blocker: unknown = nothing;
    if (tool.locked) blocker = this.#notice(t('locked', { reason: tool.locked }));
    else if (!tool.enabled)
      blocker = this.#notice(t('inspectorIsOff'), t('inspectorSwitchOn'), () => this.#switchOn(tool));
    return html`<form novalidate @submit=${submit}>
      ${form}${blocker}
      <div class="buttons">
        <button class="button primary" part="run" aria-disabled=${!tool.enabled}>${t('inspectorRun')}</button>
        ${refused && tool.enabled && form.value ? html`<button class="button" type="button" @click=${() => runner.run(true)}>${t('inspectorRunAnyway')}</button>` : nothing}
        <button class="button" type="button" @click=${() => runner.reset()}>${t('inspectorReset')}</button>
        <slot name="actions"></slot>
      </div>
    </form>`;
  }

  #switchOn(tool: LiveTool): void {
    if (!emit(this, 'tool-toggle', { tool, enabled: true })) return;
    const { group, originalName } = tool;
    this.#toolbay.change({ set: [{ group, tool: originalName, enabled: true }] }, (store) =>
      store.setGroupTools(group, { [originalName]: true }),
    );
  }
}
