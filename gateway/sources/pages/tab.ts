import type { PageMessage, PageTool } from '../../../core/page-wire.js';

/** Whose page it is. Both come from the request, never from what the page says. */
export interface Publisher {
  readonly user: string;
  readonly origin: string;
}

/** What a tab has reported, once checked. */
export interface CheckedTab extends Publisher {
  readonly id: string;
  readonly url: string;
  readonly favicon?: string;
  readonly focusedAt: number;
  readonly tools: readonly PageTool[];
  readonly warnings: readonly string[];
  readonly bytes: number;
}

/** A tab as every replica knows it. It is replaced, never changed. */
export interface Tab extends CheckedTab {
  /** The stream that reaches it, and the replica which holds that stream. */
  readonly connection: string;
  readonly replica: string;
  /** Tells which of two replicas' accounts of it is the later. */
  readonly version: number;
}

export type TabAddress = Pick<Tab, 'user' | 'origin' | 'id' | 'connection'>;

export type CallMessage = Extract<PageMessage, { call: string }>;

/** How long a tab outlives its stream, so that another tab of its site can open the next one. */
export const HANDOVER_MS = 5000;

export function isSamePublisher(a: Publisher, b: Publisher): boolean {
  return a.user === b.user && a.origin === b.origin;
}
