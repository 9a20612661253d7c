import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { ViewState } from '../../../core/view-state.js';
import { DEFAULT_VIEW_SESSION, type ViewApp, type ViewPatch, type ViewSnapshot } from '../../../core/view-wire.js';
import type { Subscription } from '../../client/event-stream.js';
import type { GetToken } from '../../client/transport.js';
import type { ViewLink } from '../../client/view-link.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure } from '../../picker/notices.js';
import { clientOf } from '../../state/client-of.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { ALERT, CROSS, icon } from '../../theme/icons.js';
import { Outbox } from './outbox.js';
import { VIEW_STRINGS } from './strings.js';
import { styles } from './styles.js';
import { ViewRenderer } from './view-renderer.js';

const WINDOW =
  'M3.5 2.5h9a1.5 1.5 0 0 1 1.5 1.5v8a1.5 1.5 0 0 1-1.5 1.5h-9A1.5 1.5 0 0 1 2 12V4a1.5 1.5 0 0 1 1.5-1.5zM2 5.5h12M4.5 8.5h4M4.5 10.75h7';

/** A link of the page's own, which may also say where a view's picker finds its gateway. */
export interface PageViewLink extends ViewLink {
  readonly picker?: { gateway: string; getToken?: GetToken };
}

/**
 * An interface that the user's assistant built with the `ui_*` tools, live. It needs the `call` scope.
 *
 * @tag tool-view
 * @slot empty - Shown until the assistant has built something.
 * @csspart panel - The box that holds the view.
 * @csspart bar - The picker, above a view that asks for it.
 * @csspart state - What is shown in place of a view.
 * @csspart notice - Why the view is not live, or why an action failed.
 * @fires {ViewNavigateEvent} view-navigate - Before a link or the assistant changes `path`. Cancellable.
 * @fires {ViewChangeEvent} view-change - When another app is shown, or none, or its title changes.
 */
export class ToolView extends ConnectedElement {
  static override styles = [baseStyles, styles];

  /**
   * For the gateway's own page, whose tabs share a connection. A site has `gateway` or `store`, and `session`.
   * @internal
   */
  @property({ attribute: false }) link?: PageViewLink;
  /** Which of the user's own sessions. */
  @property() session: string = DEFAULT_VIEW_SESSION;
  /** The path of the app to show. With no app at `/`, that shows the only app, or a choice of them. */
  @property() path = '/';

  readonly #toolbay = new ToolbayController(
    this,
    { ...PICKER_STRINGS, ...VIEW_STRINGS },
    { provide: true, watch: () => [] },
  );
  #renderer?: ViewRenderer;
  /** What the connection was made from. */
  #source: unknown[] = [];
  #link?: ViewLink;
  #subscription?: Subscription;
  #outbox?: Outbox;
  #state?: ViewState;
  #offline?: Error;
  #failure?: Error;
  #announced?: string;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#subscription?.close();
    this.#outbox?.leave();
    this.#source = [];
  }

  get #app(): ViewApp | undefined {
    const apps = this.#state?.apps ?? [];
    const path = this.path || '/';
    return apps.find((app) => app.path === path) ?? (path === '/' && apps.length === 1 ? apps[0] : undefined);
  }

  protected override update(changed: PropertyValues<this>): void {
    this.#renderer ??= new ViewRenderer({
      send: (entry) => this.#outbox?.add(entry),
      navigate: (path) => this.#navigate(path),
    });
    if (this.isConnected) this.#connect();
    if (changed.has('path')) this.#show();
    super.update(changed);
  }

  protected override updated(): void {
    this.#renderer?.applyFocus();
    const detail = { path: this.path, title: this.#app?.title };
    const announced = JSON.stringify(detail);
    if (announced !== this.#announced) emit(this, 'view-change', detail, { cancelable: false });
    this.#announced = announced;
  }

  #connect(): void {
    const client = clientOf(this.#toolbay.catalog?.store);
    const source = [this.link ?? client, this.link ? '' : this.session];
    if (source.every((part, at) => part === this.#source[at])) return;
    this.#source = source;
    this.#subscription?.close();
    this.#link = this.link ?? client?.view?.(this.session || DEFAULT_VIEW_SESSION);
    this.#handleSnapshot(undefined);
    this.#subscription = this.#link?.watch({
      snapshot: (snapshot) => this.#handleSnapshot(snapshot),
      patch: (patch) => {
        this.#state?.apply(patch);
        this.#show(patch);
        if (patch.go !== undefined) this.#navigate(patch.go);
      },
      error: (error) => {
        this.#offline = error;
        this.requestUpdate();
      },
    });
  }

  #handleSnapshot(snapshot: ViewSnapshot | undefined): void {
    const link = this.#link;
    if (snapshot?.life !== this.#state?.life) {
      this.#outbox?.close();
      this.#failure = undefined;
      this.#outbox = link && snapshot && this.#createOutbox(link, snapshot.life);
    }
    this.#offline = undefined;
    this.#state = snapshot && new ViewState(snapshot);
    this.#show();
  }

  #createOutbox(link: ViewLink, life: string): Outbox {
    return new Outbox({
      send: (inputs) => link.send({ life, inputs }),
      revision: () => this.#state?.revision ?? 0,
      onSettled: () => this.#renderer?.syncControls(),
      onFailure: (error) => {
        if (this.#state?.life !== life) return;
        this.#failure = error;
        this.requestUpdate();
      },
    });
  }

  #show(patch?: ViewPatch): void {
    this.#renderer?.show(this.#state, this.#app?.variable, patch);
    this.#outbox?.handleRevision();
    this.requestUpdate();
  }

  #navigate(path: string): void {
    if (path !== this.path && emit(this, 'view-navigate', { path })) this.path = path;
  }

  protected override render(): TemplateResult {
    const { t } = this.#toolbay;
    const [offline, failure] = [this.#offline, this.#failure];
    const dismiss = (): void => {
      this.#failure = undefined;
      this.requestUpdate();
    };
    const offlineNotice =
      offline &&
      html`<div class="notice warning" part="notice">
        ${icon(ALERT)}<span>${describeFailure(offline, t)}</span>
        <button class="button small" @click=${() => this.#subscription?.retry()}>${t('retry')}</button>
      </div>`;
    const failureNotice =
      failure &&
      html`<div class="notice danger failure" part="notice">
        ${icon(ALERT)}<span role="alert">${t('viewFailed', { reason: describeFailure(failure, t) })}</span>
        <button class="icon-button" aria-label=${t('dismiss')} @click=${dismiss}>${icon(CROSS)}</button>
      </div>`;
    return html`${this.#bar()}
      <div role="status">${offlineNotice}</div>
      <div class="frame" part="panel" ?hidden=${!this.#app}>${this.#renderer?.element}</div>
      ${this.#app ? nothing : this.#emptyState()}
      ${failureNotice}`;
  }

  /** Out of the view's reach, and closed at first, so that no click meant for the view can land on a switch. */
  #bar(): unknown {
    const pickers = this.#renderer?.pickers;
    if (!pickers?.size) return nothing;
    const { gateway, getToken } = this.link?.picker ?? {};
    const panel = html`<details>
      <summary>${this.#toolbay.t('viewSwitches')}</summary>
      <tools-panel .gateway=${gateway} .getToken=${getToken}></tools-panel>
    </details>`;
    return html`<div class="bar" part="bar">
      ${pickers.has('tools-panel') ? panel : nothing}
      ${pickers.has('tools-popover') ? html`<tools-popover .gateway=${gateway} .getToken=${getToken}></tools-popover>` : nothing}
    </div>`;
  }

  #emptyState(): unknown {
    const { t } = this.#toolbay;
    const state = this.#state;
    const help = (text: string): TemplateResult => html`<p class="help">${text}</p>`;
    const headed = (title: string, rest: unknown): TemplateResult =>
      html`${icon(WINDOW)}<p class="title">${title}</p>${rest}`;
    const box = (content: unknown): TemplateResult => html`<div class="blank" part="state">${content}</div>`;
    if (!state) return this.#offline ? nothing : box(help(t(this.#link ? 'viewLoading' : 'viewNeedsGateway')));
    if (state.stopped) return box(headed(t('viewStopped'), help(t('viewStoppedHelp', { reason: state.stopped }))));
    if (state.apps.length === 0) {
      return html`<slot name="empty">${box(headed(t('viewEmpty'), help(t('viewEmptyHelp'))))}</slot>`;
    }
    const choices = state.apps.map(
      ({ path, title }) => html`<button class="button" @click=${() => this.#navigate(path)}>${title}</button>`,
    );
    const title = this.path === '/' ? t('viewApps') : t('viewNoApp', { path: this.path });
    return box(headed(title, html`<div class="apps">${choices}</div>`));
  }
}
