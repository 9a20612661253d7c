// The authorization code flow with PKCE. Tokens stay in this page's memory; a reload gets new ones from the provider.
import * as oauth from 'oauth4webapi';

export interface ProviderSettings {
  server: oauth.AuthorizationServer;
  clientId: string;
  params: Record<string, string>;
}

/** What must survive the redirect to the provider. */
export interface Attempt {
  state: string;
  verifier: string;
  silent: boolean;
}

function reasonOf({ error, error_description }: { error: string; error_description?: string }): Error {
  return new Error(`The sign-in provider answered “${error_description ?? error}”.`);
}

export class ProviderSession {
  accessToken?: string;
  /** What the provider calls the user. */
  name?: string;
  #refreshToken?: string;
  #idToken?: string;
  readonly #client: oauth.Client;
  readonly #options: oauth.TokenEndpointRequestOptions;

  constructor(
    private readonly settings: ProviderSettings,
    private readonly home: string,
  ) {
    const { resource } = settings.params;
    this.#client = { client_id: settings.clientId };
    this.#options = {
      additionalParameters: resource ? { resource } : {},
      // The gateway accepts such an issuer only on loopback.
      [oauth.allowInsecureRequests]: settings.server.issuer.startsWith('http:'),
    };
  }

  get host(): string {
    return new URL(this.settings.server.issuer).host;
  }

  /** Where to send the user. A silent attempt comes straight back when the provider would have to ask anything. */
  async begin(silent: boolean): Promise<{ link: URL; attempt: Attempt }> {
    if (!isSecureContext) throw new Error('Signing in through the provider needs this page to be served over https.');
    const { server, clientId, params } = this.settings;
    const attempt = { state: oauth.generateRandomState(), verifier: oauth.generateRandomCodeVerifier(), silent };
    const link = new URL(server.authorization_endpoint ?? '');
    const query = {
      ...params,
      ...(silent && { prompt: 'none' }),
      response_type: 'code',
      client_id: clientId,
      redirect_uri: this.home,
      state: attempt.state,
      code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    };
    for (const [name, value] of Object.entries(query)) link.searchParams.set(name, value);
    return { link, attempt };
  }

  /** False when a silent attempt found that the user has to sign in again. */
  async finish(answer: URLSearchParams, { state, verifier, silent }: Attempt): Promise<boolean> {
    const { server } = this.settings;
    const client = this.#client;
    try {
      const checked = oauth.validateAuthResponse(server, client, answer, state);
      const grant = [checked, this.home, verifier] as const;
      const response = await oauth.authorizationCodeGrantRequest(server, client, oauth.None(), ...grant, this.#options);
      this.#storeTokens(await oauth.processAuthorizationCodeResponse(server, client, response));
      return true;
    } catch (error) {
      if (error instanceof oauth.AuthorizationResponseError && silent) return false;
      if (error instanceof oauth.AuthorizationResponseError || error instanceof oauth.ResponseBodyError) {
        throw reasonOf(error);
      }
      if (!(error instanceof TypeError)) throw error;
      throw new Error(`The sign-in provider cannot be reached, or does not allow requests from ${location.origin}.`);
    }
  }

  /** False when the provider gave no refresh token, or no longer honours it. An outage is thrown. */
  async refresh(): Promise<boolean> {
    const { server } = this.settings;
    const [client, token] = [this.#client, this.#refreshToken];
    if (!token) return false;
    const response = await oauth.refreshTokenGrantRequest(server, client, oauth.None(), token, this.#options);
    if (response.status === 400 || response.status === 401) return false;
    this.#storeTokens(await oauth.processRefreshTokenResponse(server, client, response));
    return true;
  }

  /** Revokes the refresh token, and leaves for the provider's own sign-out if it has one. */
  async end(): Promise<void> {
    const { server, clientId } = this.settings;
    if (this.#refreshToken && server.revocation_endpoint) {
      const options = { ...this.#options, additionalParameters: {}, signal: AbortSignal.timeout(3000) };
      // If this fails, the only copy of the token still goes with the page.
      await oauth.revocationRequest(server, this.#client, oauth.None(), this.#refreshToken, options).catch(() => {});
    }
    if (!server.end_session_endpoint) return location.reload();
    // Posted, so that the ID token is in no URL.
    const form = Object.assign(document.createElement('form'), { method: 'post', action: server.end_session_endpoint });
    const fields = { client_id: clientId, post_logout_redirect_uri: this.home, id_token_hint: this.#idToken };
    for (const [name, value] of Object.entries(fields)) {
      if (value) form.append(Object.assign(document.createElement('input'), { name, value }));
    }
    form.hidden = true;
    document.body.appendChild(form).submit();
  }

  #storeTokens(tokens: oauth.TokenEndpointResponse): void {
    this.accessToken = tokens.access_token;
    this.#refreshToken = tokens.refresh_token ?? this.#refreshToken;
    this.#idToken = tokens.id_token ?? this.#idToken;
    const claims = oauth.getValidatedIdTokenClaims(tokens);
    this.name = [claims?.name, claims?.preferred_username, claims?.email, this.name].find(
      (name) => typeof name === 'string',
    );
  }
}
