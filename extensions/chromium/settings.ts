/** What the user has chosen. Only the extension's own pages and its worker can read or write it. */
export interface Settings {
  /** Empty until the user has named one. */
  gateway: string;
  token: string;
  allowScripts: boolean;
  /** The origins whose WebMCP tools are shared. */
  sites: string[];
}

const DEFAULTS: Settings = { gateway: '', token: '', allowScripts: false, sites: [] };

export function loadSettings(): Promise<Settings> {
  return chrome.storage.local.get<Settings>(DEFAULTS);
}

export async function saveSettings(change: Partial<Settings>): Promise<void> {
  // Left as it is, this storage is open to content scripts, which run in a site's process.
  await chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' });
  await chrome.storage.local.set(change);
}

export function setSiteShared(origin: string, isShared: boolean): Promise<void> {
  return navigator.locks.request('sites', async () => {
    const others = (await loadSettings()).sites.filter((site) => site !== origin);
    await saveSettings({ sites: isShared ? [...others, origin].sort() : others });
  });
}
