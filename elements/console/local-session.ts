// Local mode's sign-in: a link's ticket is exchanged for a session. The session is kept in localStorage, which only
// this port's pages can read. A cookie would go to every program on localhost.
const HOME = new URL('.', document.baseURI);
const PREFIX = `toolbay-session:${HOME.pathname}:`;

const ticketInAddress = (): string | undefined => /^#ticket=([\w-]+)/.exec(location.hash)?.[1];

/** Resolves to why the ticket was refused, if it was. */
async function exchange(ticket: string): Promise<string | undefined> {
  try {
    const request = { method: 'POST', headers: { authorization: `Bearer ${ticket}` } };
    const { page, token, detail } = await (await fetch(new URL('oauth/console', HOME), request)).json();
    if (token) localStorage.setItem(PREFIX + page, token);
    return detail;
  } catch {
    return 'That link could not be used. The gateway may have stopped, or this browser may not let it store data.';
  }
}

export class LocalSession {
  /** Why the link that led here did not work. */
  linkError?: string;
  readonly #names: string[];

  /** A view takes the console's session if there is one. Its own may only read and call. */
  constructor(isView: boolean) {
    this.#names = (isView ? ['console', 'view'] : ['console']).map((page) => PREFIX + page);
    // A link that is pasted into a tab which shows this page already does not load it again.
    addEventListener('hashchange', () => ticketInAddress() && location.reload());
  }

  get token(): string | undefined {
    return this.#names.map((name) => localStorage.getItem(name)).find((token) => token !== null);
  }

  /** Uses the ticket in the address, if there is one. Resolves to whether it signed the browser in. */
  async followLink(): Promise<boolean> {
    const ticket = ticketInAddress();
    if (!ticket) return false;
    history.replaceState(null, '', location.pathname + location.search);
    // After a double click, the second tab waits for the first and then finds its session.
    this.linkError = await (navigator.locks?.request(PREFIX, () => exchange(ticket)) ?? exchange(ticket));
    return this.linkError === undefined;
  }

  /** Forgets a token that the gateway refused. Another tab may have stored a newer one, which stays. */
  discard(token: string): void {
    for (const name of this.#names) if (localStorage.getItem(name) === token) localStorage.removeItem(name);
  }

  signOut(): void {
    for (const page of ['console', 'view']) localStorage.removeItem(PREFIX + page);
  }

  /** Reloads the page when another tab signs the browser in or out. */
  followOtherTabs(isSignedIn: () => boolean): void {
    addEventListener('storage', ({ key }) => {
      if (key?.startsWith(PREFIX) && isSignedIn() !== (this.token !== undefined)) location.reload();
    });
  }
}

/** A client may know the gateway as localhost, while the session is stored under the address that links have. */
export function sameAddressAt(home: string | undefined): string | undefined {
  const there = new URL(home ?? location.href);
  const isAlias = location.hostname === 'localhost' && there.origin !== location.origin && there.port === location.port;
  return isAlias ? there.origin + location.pathname + location.search : undefined;
}
