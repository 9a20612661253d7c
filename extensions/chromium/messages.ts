// What passes between the worker and a tab. A tab gets a tool's name and arguments, and nothing else.
import type { JsonObject } from 'toolbay/client';

/** From the worker to its content script, which answers a `run` with a tool's result. */
export type Job = { id: string; run: string; args: JsonObject } | { cancel: string };

/** The only message that a tab may start: a DOM event from the page, passed on as a message. It carries nothing. */
export const TOOLS_CHANGED = 'toolbay:tools-changed';

/** From one of the extension's own pages: wake up, and look at everything again. */
export const REFRESH = 'refresh';

// Keys for `Symbol.for`, because a page's element ids show up as named globals even in a content script's world.
export const HAS_CONTENT_SCRIPT = 'toolbay.content';
export const WEBMCP_HOST = 'toolbay.webmcp';

/** Lives in the page's own world, so the page controls all that it returns. Values are JSON text. */
export interface WebMcpHost {
  list(): Promise<string>;
  run(id: string, name: string, args: string): Promise<string>;
  cancel(id: string): void;
}

export interface SearchResult {
  rank: number;
  title: string;
  url: string;
  /** The address as the page shows it. */
  shownAs?: string;
  snippet?: string;
}

/** The part of a YouTube player's state that a transcript needs. */
export interface Video {
  id?: string;
  title?: string;
  tracks: { baseUrl: string; languageCode: string; kind?: string }[];
}
