// What the worker tells the extension's pages. It lasts until the browser closes, and no content script can read it.

export type ConnectionStatus =
  { state: 'connecting' } | { state: 'connected'; user: string } | { state: 'failed'; message: string; code?: string };

/** The active tab's site, when it has WebMCP tools. */
export interface SiteStatus {
  origin: string;
  tools: string[];
  /** Why they, or some of them, cannot be shared. */
  problem?: string;
}

export interface Status {
  link: ConnectionStatus;
  site: SiteStatus | null;
}

export function loadStatus(): Promise<Status> {
  return chrome.storage.session.get<Status>({ link: { state: 'connecting' }, site: null });
}

export function saveStatus(change: Partial<Status>): void {
  void chrome.storage.session.set(change);
}
