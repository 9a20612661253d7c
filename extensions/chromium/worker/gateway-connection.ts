import { createClient, type GatewayError, type Reminder } from 'toolbay/client';
import { connectExtension, type ExtensionConnection, type PageCall, type Tool } from 'toolbay/page';
import type { Grants } from '../grants.js';
import type { Settings } from '../settings.js';
import { type ConnectionStatus, saveStatus } from '../status.js';
import { oneLine } from '../text.js';
import { withTimeout } from '../waiting.js';
import { type ActiveSite, SiteTools } from './site-tools.js';
import { ToolbarButton } from './toolbar-button.js';
import { createBrowserTools } from './tools/index.js';
import { WaitingCalls } from './waiting-calls.js';

/** The browser stops a worker that has called no extension API for 30 s, whatever streams it has open. */
const KEEP_AWAKE_MS = 20_000;
const MAX_NAMES_SHOWN = 1000;
const FIRST_ANSWER_MS = 10_000;

const fetchGateway: typeof fetch = (url, init) => {
  // No cookies are sent, so that only the token identifies the user.
  const answer = fetch(url, { ...init, credentials: 'omit' });
  // Each try to connect starts here, and a server that never answers should not leave the user looking at "Connecting…".
  return String(url).endsWith('/api/me') ? withTimeout(FIRST_ANSWER_MS, 'No answer.', answer) : answer;
};

function notify({ id, message }: Reminder): void {
  const look = { type: 'basic', iconUrl: 'icons/128.png', title: 'Reminder', requireInteraction: true } as const;
  void chrome.notifications.create(`reminder:${id}`, { ...look, message });
}

/** This browser's connection to one gateway, with one token. */
export class GatewayConnection {
  readonly sites: SiteTools;
  readonly #button = new ToolbarButton();
  readonly #tools: readonly Tool[];
  readonly #connection: ExtensionConnection;
  readonly #waiting: WaitingCalls;
  readonly #awake = setInterval(() => {
    void chrome.runtime.getPlatformInfo();
    this.#waiting.dropExpired();
  }, KEEP_AWAKE_MS);
  #settings: Settings;
  #grants: Grants;
  #site?: ActiveSite;
  /** The gateway's latest warning or error about a shared site's tools. */
  #siteWarning?: { origin: string; text?: string };
  #isClosed = false;

  constructor(settings: Settings, grants: Grants) {
    const { gateway, token } = settings;
    this.#settings = settings;
    this.#grants = grants;
    this.#tools = createBrowserTools({
      gateway,
      isGranted: (permission) => this.#grants[permission],
      allowsScripts: () => this.#settings.allowScripts,
    });
    this.sites = new SiteTools(gateway, (site) => {
      this.#site = site;
      this.#shareSite();
    });
    this.#setStatus({ state: 'connecting' });
    const access = { gateway, token, fetch: fetchGateway };
    this.#waiting = new WaitingCalls(createClient(access), (calls) => this.#button.showWaiting(calls));
    this.#connection = connectExtension({
      ...access,
      tools: this.#tools,
      events: { reminder: notify, approval: () => this.#waiting.count() },
      showCall: (call: PageCall) => this.#button.showCall(call),
      onListed: ({ user, warnings }, site) =>
        site ? this.#setSiteWarning(site, warnings[0]) : this.#setStatus({ state: 'connected', user }),
      onError: (error, site) => this.#handleError(error, site),
    });
  }

  isFor({ gateway, token }: Settings): boolean {
    return gateway === this.#settings.gateway && token === this.#settings.token;
  }

  update(settings: Settings, grants: Grants): void {
    this.#settings = settings;
    this.#grants = grants;
    this.#connection.setTools(this.#tools);
    this.#shareSite();
  }

  retry(): void {
    this.#connection.retry();
  }

  noteFocus(): void {
    this.#connection.noteFocus();
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#awake);
    this.sites.close();
    this.#waiting.stop();
    this.#connection.close();
    this.#button.showConnection(undefined);
    saveStatus({ site: null });
  }

  #shareSite(): void {
    const site = this.#site;
    const isShared = site !== undefined && this.#settings.sites.includes(site.origin);
    this.#connection.setSites(isShared ? [site] : []);
    this.#button.showOffer(site && !isShared ? site.tools.length : 0);
    if (!isShared) this.#siteWarning = undefined;
    this.#showSite();
  }

  #setSiteWarning(origin: string, text: string | undefined): void {
    if (origin !== this.#site?.origin) return;
    this.#siteWarning = { origin, text };
    this.#showSite();
  }

  #showSite(): void {
    const { origin, tools = [], problem: own } = this.#site ?? {};
    const problem = own ?? (this.#siteWarning?.origin === origin ? this.#siteWarning?.text : undefined);
    const names = tools.slice(0, MAX_NAMES_SHOWN).map(({ name }) => oneLine(name, 60));
    saveStatus({ site: origin ? { origin, tools: names, problem } : null });
  }

  #handleError({ message, code }: Error & Partial<GatewayError>, site: string | undefined): void {
    if (site === undefined) this.#setStatus({ state: 'failed', message, code });
    else this.#setSiteWarning(site, message);
  }

  #setStatus(link: ConnectionStatus): void {
    if (this.#isClosed) return;
    saveStatus({ link });
    this.#button.showConnection(link);
    if (link.state === 'connected') void this.#waiting.count();
  }
}
