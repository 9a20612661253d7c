import { findCssFault } from '../../../core/view-rules.js';
import type { ViewState } from '../../../core/view-state.js';
import type { ViewPatch } from '../../../core/view-wire.js';
import type { Control } from './control.js';
import type { Entry } from './outbox.js';
import { type RenderContext, VariableView } from './variable-view.js';

/** Every way in which a link is followed. */
const LINK_EVENTS = ['click', 'auxclick', 'contextmenu', 'dragstart'];

interface Listeners {
  send(entry: Entry): void;
  navigate(path: string): void;
}

/** `<tool-result>` makes links of its own from Markdown. A download is of what it already holds. */
function preventNavigation(event: Event): void {
  const leaves = (target: EventTarget): boolean =>
    target instanceof HTMLAnchorElement && /^(?!blob:)./.test(target.href);
  if (event.composedPath().some(leaves)) event.preventDefault();
}

const inPageOrder = (a: Control, b: Control): number =>
  a.element.compareDocumentPosition(b.element) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;

/** Shows one app in a shadow root of its own, where its styles reach nothing else. */
export class ViewRenderer {
  readonly element = document.createElement('div');
  readonly #root = this.element.attachShadow({ mode: 'open' });
  #sheets = new Map<string, CSSStyleSheet>();
  #context?: RenderContext & { state: ViewState };
  #top?: VariableView;
  #actedOn?: Event;
  #wantsFocus?: HTMLElement;

  constructor(private readonly listeners: Listeners) {
    this.#root.addEventListener('submit', (event) => event.preventDefault(), true);
    for (const type of LINK_EVENTS) this.#root.addEventListener(type, preventNavigation, true);
  }

  /** The tags of the picker that the app asks for. */
  get pickers(): Set<string> {
    return new Set(this.#shown.flatMap(({ pickers }) => pickers));
  }

  get #shown(): VariableView[] {
    return [...(this.#context?.shown.values() ?? [])];
  }

  get #controls(): Control[] {
    return this.#shown.flatMap(({ controls }) => controls.map(({ control }) => control));
  }

  /** Shows a variable, or nothing. With a patch, only what that names is looked at again. */
  show(state: ViewState | undefined, variable: number | undefined, patch?: ViewPatch): void {
    const refocus = patch?.templates && this.#saveFocus();
    const context = this.#context;
    if (state && context?.state.life === state.life && this.#top?.id === variable) {
      context.state = state;
      const changed = patch
        ? [...(patch.values ?? []), ...(patch.splices ?? [])].map(([id]) => id)
        : context.shown.keys();
      for (const id of new Set(changed)) context.shown.get(id)?.update();
    } else {
      this.#context = state && this.#createContext(state);
      this.#top = this.#context && variable !== undefined ? new VariableView(variable, this.#context) : undefined;
      this.#root.replaceChildren(...(this.#top?.nodes ?? []));
    }
    this.#style();
    this.syncControls();
    if (refocus) refocus();
  }

  readonly syncControls = (): void => {
    // Toolbay's own form cannot take a value until it has loaded.
    for (const control of this.#controls) if (control.element.matches(':defined')) control.sync();
  };

  /** A view may move the focus within itself, but never takes it from the page around it. */
  applyFocus(): void {
    const wanted = this.#wantsFocus;
    this.#wantsFocus = undefined;
    const active = this.#root.activeElement;
    const isFree = active ? !active.matches('input, textarea, tool-form') : document.activeElement === document.body;
    if (isFree) wanted?.focus({ preventScroll: !active });
  }

  #createContext(state: ViewState): RenderContext {
    const { send, navigate } = this.listeners;
    return {
      state,
      send,
      navigate,
      shown: new Map(),
      root: this.#root,
      syncControls: this.syncControls,
      flush: (form) => {
        for (const { id: variable, controls } of this.#shown) {
          for (const { control, slot } of controls) {
            const value = control.pending || control.isCurrent ? undefined : control.read();
            if (value !== undefined && form.contains(control.element))
              send({ input: { variable, slot, value }, control });
          }
        }
      },
      isFirst: (event) => {
        const isFirst = this.#actedOn !== event;
        this.#actedOn = event;
        return isFirst;
      },
      requestFocus: (element) => {
        this.#wantsFocus ??= element;
      },
    };
  }

  /** A view that is defined again is built again. Returns what puts the caret back, in the control of that binding. */
  #saveFocus(): (() => void) | undefined {
    const focused = this.#controls.find(({ element }) => element === this.#root.activeElement);
    if (!focused) return undefined;
    const alike = (): Control[] =>
      this.#controls.filter(({ expression }) => expression === focused.expression).sort(inPageOrder);
    const position = alike().indexOf(focused);
    const { selectionStart, selectionEnd } = focused.element as HTMLInputElement;
    return () => {
      const replacement = alike()[position]?.element as HTMLInputElement | undefined;
      if (focused.element.isConnected || !replacement) return;
      replacement.focus({ preventScroll: true });
      if (typeof selectionStart === 'number' && typeof replacement.selectionStart === 'number') {
        replacement.setSelectionRange(selectionStart, selectionEnd);
      }
    };
  }

  #style(): void {
    const state = this.#context?.state;
    const templates = new Set(this.#shown.map(({ template }) => template));
    const texts = [state?.theme, ...[...templates].map((id) => state?.templates.get(id)?.css)];
    const sheets = new Map<string, CSSStyleSheet>();
    for (const text of texts) {
      if (!text) continue;
      const known = this.#sheets.get(text);
      const sheet = known ?? new CSSStyleSheet();
      if (!known && !findCssFault(text)) sheet.replaceSync(text);
      sheets.set(text, sheet);
    }
    this.#sheets = sheets;
    const [before, now] = [this.#root.adoptedStyleSheets, [...sheets.values()]];
    if (now.length !== before.length || now.some((sheet, at) => sheet !== before[at]))
      this.#root.adoptedStyleSheets = now;
  }
}
