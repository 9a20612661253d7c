import { PAGE_LIMITS, type TabReport } from '../../../core/page-wire.js';

const FOCUS_KEY = 'toolbay:focused-at';

/** Where this tab is, and when it last had the focus. */
export class TabLocation {
  #focusedAt = 0;

  constructor(signal: AbortSignal, onChange: () => void) {
    try {
      // While the user is in their assistant's window, a tab that navigates gets no focus, but must still answer the calls.
      this.#focusedAt = Number(sessionStorage.getItem(FOCUS_KEY)) || 0;
    } catch {
      // The page may store nothing.
    }
    if (document.hasFocus() || (!document.hidden && !this.#focusedAt)) this.#noteFocus();
    const onFocus = (): void => {
      if (document.hidden) return;
      this.#noteFocus();
      onChange();
    };
    addEventListener('focus', onFocus, { signal });
    document.addEventListener('visibilitychange', onFocus, { signal });
    for (const name of ['hashchange', 'popstate']) addEventListener(name, onChange, { signal });
    (globalThis as { navigation?: EventTarget }).navigation?.addEventListener('currententrychange', onChange, {
      signal,
    });
  }

  describe(): Pick<TabReport, 'url' | 'favicon' | 'focusedAt'> {
    const { urlLength } = PAGE_LIMITS;
    const icon = document.querySelector<HTMLLinkElement>('link[rel~=icon]')?.href ?? `${origin}/favicon.ico`;
    // A frame made with `srcdoc` has its parent's origin, and no address of its own.
    const url = location.origin === origin ? location.href : origin;
    return {
      url: url.slice(0, urlLength),
      favicon: icon.length <= urlLength ? icon : undefined,
      focusedAt: this.#focusedAt,
    };
  }

  #noteFocus(): void {
    this.#focusedAt = Date.now();
    try {
      sessionStorage.setItem(FOCUS_KEY, String(this.#focusedAt));
    } catch {
      // It is then known only until the next navigation.
    }
  }
}
