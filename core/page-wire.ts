// What a page and the gateway tell each other. The gateway sends events on a stream, and the page makes requests.
import type { JsonObject } from './json.js';
import type { Integer, Mode, Progress, ToolResult } from './wire.js';

/** On a request for a stream: the fingerprint of the caller whom it is meant for. */
export const CALLER_HEADER = 'toolbay-caller';

/** With the value `extension`, a request comes from a browser's or an editor's extension, not from the site in its `Origin`. */
export const PUBLISHER_HEADER = 'toolbay-publisher';
export const EXTENSION = 'extension';

export const PAGE_LIMITS = {
  toolsPerTab: 1000,
  /** Of one tab's definitions, as JSON. */
  bytesPerTab: 1024 * 1024,
  tabsPerUser: 100,
  bytesPerUser: 16 * 1024 * 1024,
  urlLength: 2000,
  messagesPerPost: 1000,
} as const;

export interface PageTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  annotations?: object;
  /** What its gate is waiting for. */
  locked?: string;
  context?: string;
  /** These two count only for an extension's built-ins. */
  category?: string;
  modes?: readonly Mode[];
}

/** `PUT /api/pages/{connection}`: all that there is to know of one tab. */
export interface TabReport {
  /** Chosen by the tab, and never used again once it has left. */
  tab: string;
  /** An extension's tab belongs to the site of its `url`. It has none when it is `builtin`. */
  url?: string;
  /** For an extension: these tools are built-ins of its user's. */
  builtin?: boolean;
  favicon?: string;
  /** When it last had the focus, in milliseconds since the epoch. 0 for never. */
  focusedAt: number;
  tools: PageTool[];
}

/** The answer to a `TabReport`. */
export interface TabReceipt {
  /** What was left out. */
  warnings: readonly string[];
}

/** The events of `POST /api/pages`, by name. */
export interface PageEvents {
  /** The first event. `maxBytes` is the size of the largest request that the gateway takes. */
  connected: { connection: string; maxBytes: Integer };
  /**
   * May come again after a reconnection. A tab runs each `id` once. A tool that asks first comes with the `fingerprint`
   * that was approved, and the tab refuses the call if its tool has another.
   */
  call: { id: string; tab: string; name: string; arguments: JsonObject; fingerprint?: string };
  cancel: { id: string; tab: string };
}

/** One of the `messages` of `POST /api/page-messages`. */
export type PageMessage =
  { call: string; progress: Progress } | { call: string; result: ToolResult } | { left: string };
