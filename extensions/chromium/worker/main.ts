// The service worker. The browser may stop it at any time, so it keeps nothing that it cannot find out again, and
// adds its listeners before its first await: they are what starts it.
import { loadGrants, onGrantsChanged } from '../grants.js';
import { REFRESH, TOOLS_CHANGED } from '../messages.js';
import { loadSettings } from '../settings.js';
import { GatewayConnection } from './gateway-connection.js';
import { forgetChosenWindow } from './tabs.js';

const WAKE_ALARM = 'wake';
/** The shortest period that the browser allows. */
const WAKE_MINUTES = 0.5;

function start(): void {
  let connection: GatewayConnection | undefined;
  let latest = Promise.resolve();

  async function syncConnection(): Promise<void> {
    const [settings, grants] = await Promise.all([loadSettings(), loadGrants()]);
    if (connection?.isFor(settings)) return connection.update(settings, grants);
    connection?.close();
    connection = settings.gateway ? new GatewayConnection(settings, grants) : undefined;
    void connection?.sites.refresh();
    if (connection) await chrome.alarms.create(WAKE_ALARM, { periodInMinutes: WAKE_MINUTES });
    else await chrome.alarms.clear(WAKE_ALARM);
  }

  /** Also the only way to learn that "Allow user scripts" has changed, for which there is no event. */
  function refresh(): void {
    latest = latest.then(syncConnection).catch(reportError);
  }

  function followTab(): void {
    refresh();
    void connection?.sites.refresh();
  }

  chrome.runtime.onInstalled.addListener(({ reason }) => {
    if (reason === 'install')
      void loadSettings().then(({ gateway }) => void (gateway || chrome.runtime.openOptionsPage()));
  });
  chrome.runtime.onStartup.addListener(refresh);
  chrome.alarms.onAlarm.addListener(refresh);
  chrome.storage.local.onChanged.addListener(refresh);
  onGrantsChanged(refresh);
  chrome.tabs.onActivated.addListener(followTab);
  chrome.tabs.onUpdated.addListener((_id, { status, url }, { active }) => {
    if (active && (status || url)) followTab();
  });
  chrome.windows.onRemoved.addListener(followTab);
  chrome.windows.onFocusChanged.addListener((id) => {
    if (id === chrome.windows.WINDOW_ID_NONE) return;
    connection?.noteFocus();
    void forgetChosenWindow().then(followTab);
  });
  chrome.storage.session.onChanged.addListener(({ chosenWindow }) => chosenWindow && followTab());
  chrome.runtime.onMessage.addListener((message, sender) => {
    if (message === TOOLS_CHANGED && sender.origin) connection?.sites.handleChange(sender.origin);
    if (message !== REFRESH || sender.origin !== location.origin) return;
    connection?.retry();
    followTab();
  });
  refresh();
}

start();
