import type { GetToken } from '../client/transport.js';
import { LocalSession, sameAddressAt } from './local-session.js';
import type { Attempt, ProviderSession, ProviderSettings } from './sign-in-provider.js';

const HOME = new URL('.', document.baseURI);
// Several gateways may share an origin, under different paths.
const TOKEN_KEY = `toolbay-token:${HOME.pathname}`;
const ATTEMPT_KEY = `toolbay-attempt:${HOME.pathname}`;
/** Says only that this tab signed in through the provider. */
const RETURNING_KEY = `toolbay-returning:${HOME.pathname}`;

/** The page of a Lua session signs in as the console does. */
const IS_VIEW = 'apps' in document.head.dataset;

const byId = <Found extends HTMLElement>(id: string): Found => document.getElementById(id) as Found;
/** For a request that must not go out, because the page is leaving or has nobody signed in. */
const never = (): Promise<never> => new Promise(() => {});

interface Settings {
  local?: boolean;
  /** Local mode with a key: a link signs the browser in. */
  keyed?: boolean;
  /** Where such links lead. */
  home?: string;
  provider?: ProviderSettings;
  /** Why there are no settings. */
  detail?: string;
}

export async function loadSettings(): Promise<Settings> {
  try {
    return await (await fetch(new URL('oauth/console', HOME))).json();
  } catch {
    return { detail: 'The gateway cannot be reached. Reload the page to try again.' };
  }
}

async function loadSession({ provider, detail }: Settings): Promise<ProviderSession | undefined> {
  if (detail) throw new Error(detail);
  return provider && new (await import('./sign-in-provider.js')).ProviderSession(provider, HOME.href);
}

/** Resolves to an error message if the gateway answers the token with 401. */
async function checkToken(token: string | undefined): Promise<string | undefined> {
  const response = await fetch(new URL('api/choices', HOME), { headers: { authorization: `Bearer ${token}` } });
  const { detail } = await response.json().catch(() => ({}));
  return response.status === 401 ? `The gateway did not accept the provider’s token. ${detail}` : undefined;
}

/** Signs the console in: with local mode's link, through the operator's provider, or with a token that the user pastes. */
export class SignIn {
  #pasted = sessionStorage.getItem(TOKEN_KEY) ?? undefined;
  readonly #local = new LocalSession(IS_VIEW);
  #localToken?: string;
  readonly #started: Promise<void>;
  #session?: ProviderSession;
  #renewal?: Promise<void>;

  /** `content` is what only a signed-in user sees. */
  constructor(private readonly content: Element) {
    byId('sign-in').addEventListener('submit', (event) => {
      event.preventDefault();
      sessionStorage.setItem(TOKEN_KEY, byId<HTMLInputElement>('token').value.trim());
      location.reload();
    });
    byId('sign-out').hidden = !this.#pasted;
    byId('sign-out').addEventListener('click', () => {
      this.#clearSession();
      this.#local.signOut();
      if (this.#session) this.#session.end();
      else location.reload();
    });
    this.#started = this.#resume().catch((error: Error) => this.#showSignInForm(error.message));
  }

  readonly getToken: GetToken = async ({ refresh }) => {
    await this.#started;
    if (refresh) {
      // A refresh token may be good for one use only, so all who were refused share one renewal.
      this.#renewal ??= this.#renew().finally(() => {
        this.#renewal = undefined;
      });
      await this.#renewal;
    }
    return this.#session?.accessToken ?? this.#pasted ?? this.#localToken;
  };

  async #resumeLocally(): Promise<void> {
    if (await this.#local.followLink()) {
      this.#clearSession();
      this.#pasted = undefined;
    }
    if (this.#pasted) return;
    this.#localToken = this.#local.token;
    byId('sign-out').hidden = !this.#localToken || IS_VIEW;
    this.#local.followOtherTabs(() => this.#localToken !== undefined);
  }

  async #resume(): Promise<void> {
    await this.#resumeLocally();
    const answer = new URLSearchParams(location.search);
    const attempt: (Attempt & { from?: string }) | null = JSON.parse(sessionStorage.getItem(ATTEMPT_KEY) ?? 'null');
    const isAnswer = answer.has('state');
    // The provider always answers to the console, which passes it on to the page that asked.
    const asker = new URL(attempt?.from ?? location.origin + location.pathname);
    if (isAnswer && asker.pathname !== location.pathname) {
      location.replace(new URL(location.search, asker));
      return never();
    }
    sessionStorage.removeItem(ATTEMPT_KEY);
    if (isAnswer) history.replaceState(null, '', asker);
    if (!(isAnswer && attempt) && !sessionStorage.getItem(RETURNING_KEY)) return;
    const session = await loadSession(await loadSettings());
    if (!session) return this.#clearSession();
    if (!isAnswer || !attempt) return this.#redirectToProvider(session, true);
    if (!(await session.finish(answer, attempt))) return this.#showSignInForm('Your sign-in has ended. Sign in again.');
    const refusal = await checkToken(session.accessToken);
    if (refusal) return this.#showSignInForm(refusal);
    this.#session = session;
    sessionStorage.setItem(RETURNING_KEY, 'yes');
    byId('user').textContent = session.name ?? '';
    byId('sign-out').hidden = false;
  }

  async #renew(): Promise<void> {
    const session = this.#session;
    if (!session && this.#pasted)
      return this.#showSignInForm('The gateway did not accept that token. It may have expired.');
    if (!session) return this.#renewLocally();
    // The token that was refused may be one that has been replaced since.
    if (!(await checkToken(session.accessToken))) return;
    if (!(await session.refresh())) return this.#redirectToProvider(session, true);
    const refusal = await checkToken(session.accessToken);
    if (refusal) return this.#showSignInForm(refusal);
  }

  async #renewLocally(): Promise<never> {
    const refused = this.#localToken;
    if (refused) this.#local.discard(refused);
    this.#localToken = undefined;
    if (!this.#local.token)
      return this.#showSignInForm(this.#local.linkError ?? (refused && 'This browser’s sign-in has ended.'));
    location.reload();
    return never();
  }

  async #redirectToProvider(session: ProviderSession, silent: boolean): Promise<never> {
    const { link, attempt } = await session.begin(silent);
    // Should the provider not send the user back, their next visit starts afresh.
    this.#clearSession();
    sessionStorage.setItem(ATTEMPT_KEY, JSON.stringify({ ...attempt, from: IS_VIEW ? location.href : undefined }));
    if (silent) location.replace(link);
    else location.assign(link);
    return never();
  }

  async #showSignInForm(reason?: string): Promise<never> {
    const showError = (text = ''): void => {
      byId('refused').textContent = text;
      byId('refused').hidden = !text;
    };
    this.content.remove();
    this.#clearSession();
    byId('sign-out').hidden = true;
    byId('user').textContent = '';
    showError(reason);
    const settings = await loadSettings();
    const elsewhere = reason ? undefined : sameAddressAt(settings.home);
    if (elsewhere) {
      location.replace(elsewhere);
      return never();
    }
    byId('with-link').hidden = !settings.keyed;
    const session = await loadSession(settings).catch((error: Error) => showError(error.message));
    if (session) {
      byId('with-provider').hidden = false;
      byId('provider').textContent = `Continue with ${session.host}`;
      byId('provider').onclick = () =>
        this.#redirectToProvider(session, false).catch((error: Error) => showError(error.message));
    }
    byId('sign-in').hidden = false;
    if (!settings.keyed) byId(session ? 'provider' : 'token').focus();
    return never();
  }

  #clearSession(): void {
    sessionStorage.removeItem(TOKEN_KEY);
    sessionStorage.removeItem(RETURNING_KEY);
  }
}
