import type { PageMessage, PageTool } from '../../../core/page-wire.js';

/** Whose page it is. Both come from the request, never from what the page says. */
export interface Publisher {
  readonly user: string;
  /** A site's origin, or `EXTENSION`. */
  readonly origin: string;
}

/** What a tab has reported, once checked. */
export interface CheckedTab extends Publisher {
  readonly id: string;
  /** The origin under which its tools are listed, or `BUILTIN`. Only an extension's differs from its own. */
  readonly site: string;
  readonly url: string;
  readonly favicon?: string;
  readonly focusedAt: number;
  readonly tools: readonly PageTool[];
  readonly warnings: readonly string[];
  readonly bytes: number;
}

/** A tab as every replica knows it. It is replaced, never changed. */
export interface Tab extends CheckedTab {
  /** The stream that reaches it, and the replica which has that stream. */
  readonly connection: string;
  readonly replica: string;
  /** When two replicas have reported the same tab, the higher version wins. */
  readonly version: number;
}

export type TabAddress = Pick<Tab, 'user' | 'origin' | 'id' | 'connection'>;

export type CallMessage = Extract<PageMessage, { call: string }>;

/** How long a tab outlives its stream, so that another tab of its site can open the next one. */
export const HANDOVER_MS = 5000;

export const BUILTIN = 'builtin';

/** A site and an extension may choose the same id. */
export function keyOf({ origin }: Publisher, id: string): string {
  return `${origin} ${id}`;
}

export function isSamePublisher(a: Publisher, b: Publisher): boolean {
  return a.user === b.user && a.origin === b.origin;
}
