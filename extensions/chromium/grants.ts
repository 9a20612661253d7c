export type OptionalPermission = 'history' | 'bookmarks';

/** What the browser lets the extension do just now. */
export type Grants = Record<OptionalPermission | 'userScripts', boolean>;

/** The API is missing, or throws, until "Allow user scripts" is on in the extension's details. */
async function mayRunUserScripts(): Promise<boolean> {
  try {
    await chrome.userScripts.getScripts();
    return true;
  } catch {
    return false;
  }
}

export async function loadGrants(): Promise<Grants> {
  const [{ permissions = [] }, userScripts] = await Promise.all([chrome.permissions.getAll(), mayRunUserScripts()]);
  return { history: permissions.includes('history'), bookmarks: permissions.includes('bookmarks'), userScripts };
}

export function onGrantsChanged(listener: () => void): void {
  chrome.permissions.onAdded.addListener(listener);
  chrome.permissions.onRemoved.addListener(listener);
}
