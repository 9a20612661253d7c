// The service worker. The browser may stop it at any time, so it keeps nothing that it cannot find out again, and
// adds its listeners before its first await: they are what starts it.
import { loadGrants, onGrantsChanged } from '../grants.js';
import { REFRESH, TOOLS_CHANGED } from '../messages.js';
import { loadSettings } from '../settings.js';
import { Link } from './link.js';
import { forgetChosenWindow } from './tabs.js';

const WAKE_ALARM = 'wake';
/** The shortest period that the browser allows. */
const WAKE_MINUTES = 0.5;

function start(): void {
  let link: Link | undefined;
  let latest = Promise.resolve();

  async function fitLink(): Promise<void> {
    const [settings, grants] = await Promise.all([loadSettings(), loadGrants()]);
    if (link?.isFor(settings)) return link.update(settings, grants);
    link?.close();
    link = settings.gateway ? new Link(settings, grants) : undefined;
    void link?.sites.look();
    if (link) await chrome.alarms.create(WAKE_ALARM, { periodInMinutes: WAKE_MINUTES });
    else await chrome.alarms.clear(WAKE_ALARM);
  }

  /** Also the only way to learn that "Allow user scripts" has changed, for which there is no event. */
  function refresh(): void {
    latest = latest.then(fitLink).catch(reportError);
  }

  function followTab(): void {
    refresh();
    void link?.sites.look();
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
    link?.noteFocus();
    void forgetChosenWindow().then(followTab);
  });
  chrome.storage.session.onChanged.addListener(({ chosenWindow }) => chosenWindow && followTab());
  chrome.runtime.onMessage.addListener((message, sender) => {
    if (message === TOOLS_CHANGED && sender.origin) link?.sites.noteChange(sender.origin);
    if (message !== REFRESH || sender.origin !== location.origin) return;
    link?.retry();
    followTab();
  });
  refresh();
}

start();
