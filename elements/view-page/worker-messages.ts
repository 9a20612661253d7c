// What tabs and their shared worker post to each other.
import type { ViewPatch, ViewSnapshot } from '../../core/view-wire.js';

/** What tabs must have in common to share a connection. It is the worker's name, as JSON. */
export interface ConnectionKey {
  gateway: string;
  session: string;
  /** The user's fingerprint. */
  caller: string;
}

export type FromTab =
  /** The tab holds the lock for as long as it lives. A newly opened one names the path at which it `replaces` others. */
  { kind: 'join'; lock: string; replaces?: string } | { kind: 'token'; token?: string } | { kind: 'retry' };

export type FromWorker =
  | { kind: 'snapshot'; snapshot: ViewSnapshot }
  | { kind: 'patch'; patch: ViewPatch }
  | { kind: 'error'; error: { message: string; name: string; status?: number; code?: string } }
  | { kind: 'token'; refresh: boolean }
  | { kind: 'replaced'; path: string };
