import type { ToolStore } from 'toolbay/elements';

/** One element in one state. */
export interface State {
  title: string;
  /** Shown for copying, and also what is rendered. */
  markup: string;
  /** Given to the markup's first element, where it wins over `gateway`. */
  store?: () => ToolStore;
  /** Sets properties on the markup's first element, just after it is added to the page. */
  setup?(element: HTMLElement): unknown;
  /** Takes the page's whole width. */
  wide?: boolean;
  /** Tokens for this state alone, in place of the controls' theme. */
  tokens?: Record<string, string>;
}

export interface Section {
  /** A tag such as `<tools-panel>`, or a topic. */
  title: string;
  summary: string;
  states: State[];
}

/** The demo's running gateway. */
export const GATEWAY = document.querySelector<HTMLMetaElement>('meta[name=toolbay-gateway]')?.content ?? '';
