import type { Tool } from '../core/create-tool.js';
import type { Authenticate } from './auth/authenticate.js';
import type { Hook } from './calls/hook.js';
import type { Log } from './kernel/log.js';
import type { CustomProvider } from './sources/custom/types.js';

/** What an app that embeds the gateway adds to it. */
export interface Extensions {
  /** Built-in tools of your own, from `createTool`. */
  tools?: readonly Tool[];
  /** Run around every tool call, the first outermost, and before those of `hookModules`. */
  hooks?: readonly Hook[];
  /** Kinds of source of your own, whose tools may change and may differ by user. */
  sources?: readonly CustomProvider[];
  /** Says who a request is from, in place of a token. */
  authenticate?: Authenticate;
  /** Where the gateway reports; JSON lines on stderr when absent. */
  log?: Log;
}
