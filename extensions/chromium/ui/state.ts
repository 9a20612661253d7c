import { render } from 'lit';
import { type Grants, loadGrants, onGrantsChanged } from '../grants.js';
import { REFRESH } from '../messages.js';
import { loadSettings, type Settings } from '../settings.js';
import { loadStatus, type Status } from '../status.js';

export interface State extends Status {
  settings: Settings;
  grants: Grants;
}

/** Starts the worker if the browser has stopped it, and has it try the gateway now. */
export function wakeWorker(): void {
  chrome.runtime.sendMessage(REFRESH).catch(() => {});
}

/** Draws the page now and after every change. */
export function showState(view: (state: State) => unknown): void {
  let latest = Promise.resolve();
  const draw = (): void => {
    latest = latest
      .then(async () => {
        const [settings, grants, status] = await Promise.all([loadSettings(), loadGrants(), loadStatus()]);
        render(view({ settings, grants, ...status }), document.body);
      })
      .catch(reportError);
  };
  const refresh = (): void => {
    wakeWorker();
    draw();
  };
  chrome.storage.onChanged.addListener(draw);
  onGrantsChanged(draw);
  // The user may be coming back from the browser's own settings.
  addEventListener('focus', refresh);
  // The worker shows it as a notification.
  addEventListener('tools-reminder', (event) => event.preventDefault());
  refresh();
}
