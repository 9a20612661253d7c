import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONWebKeySet, JWTVerifyGetKey } from 'jose';
import type { JsonObject } from '../../core/json.js';
import { isSecureAddress } from '../config/auth-shape.js';
import { GatewayError, messageOf, quote } from '../kernel/errors.js';
import type { Log } from '../kernel/log.js';
import { parseJsonObject, readBody } from '../kernel/read-body.js';

const FRESH_MS = 10 * 60_000;
/** The least time between two fetches, however many tokens name a key that does not exist. */
const COOLDOWN_MS = 2000;
const TIMEOUT_MS = 5000;
const MAX_DOCUMENT_BYTES = 1024 * 1024;

/** `signer` identifies the key, and is the same on every replica. */
type FindKey = (
  ...lookup: Parameters<JWTVerifyGetKey>
) => Promise<{ key: Awaited<ReturnType<JWTVerifyGetKey>>; signer?: string }>;

/** The provider's metadata and keys, from one fetch. */
interface Snapshot {
  readonly metadata: JsonObject;
  readonly signers: ReadonlySet<string>;
  readonly findKey: FindKey;
}

/** Undefined when the server says that it has no such document. */
async function fetchDocument(url: string, signal: AbortSignal): Promise<JsonObject | undefined> {
  const response = await fetch(url, { signal, redirect: 'manual', headers: { accept: 'application/json' } });
  if (!response.ok) {
    await response.body?.cancel();
    if (response.status < 500 && response.status !== 429) return undefined;
    throw new Error(`${url} answered ${response.status}.`);
  }
  const text = await readBody(response.body, MAX_DOCUMENT_BYTES);
  if (text === undefined) throw new Error(`${url} is larger than ${MAX_DOCUMENT_BYTES} bytes.`);
  return parseJsonObject(text);
}

/** Looks where OpenID Connect puts the metadata, then where plain OAuth (RFC 8414) does. */
async function discover(issuer: string, signal: AbortSignal): Promise<JsonObject> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  const openIdUrl = `${origin}${path}/.well-known/openid-configuration`;
  const metadata =
    (await fetchDocument(openIdUrl, signal)) ??
    (await fetchDocument(`${origin}/.well-known/oauth-authorization-server${path}`, signal));
  if (!metadata) throw new Error(`${openIdUrl} gives no metadata. Check auth.issuer.`);
  if (metadata.issuer === issuer) return metadata;
  throw new Error(`The provider calls itself ${quote(metadata.issuer)}. auth.issuer must be exactly that.`);
}

/** A digest of the keys that each `kid` names. A token without one may have been signed with any. */
function signersIn({ keys }: JSONWebKeySet): Map<string | undefined, string> {
  const named = new Map<string | undefined, string[]>();
  for (const key of keys) {
    for (const kid of new Set([key.kid, undefined])) {
      const texts = named.get(kid) ?? [];
      texts.push(JSON.stringify(key));
      named.set(kid, texts);
    }
  }
  const digestOf = (texts: string[]): string => createHash('sha256').update(texts.sort().join()).digest('base64url');
  return new Map([...named].map(([kid, texts]) => [kid, digestOf(texts)]));
}

async function fetchSnapshot(issuer: string): Promise<Snapshot> {
  const { createLocalJWKSet } = await import('jose/jwks/local');
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const metadata = await discover(issuer, signal);
  if (!isSecureAddress(metadata.jwks_uri)) throw new Error('The metadata has no "jwks_uri" that uses https.');
  const set = await fetchDocument(metadata.jwks_uri, signal);
  if (!Array.isArray(set?.keys) || set.keys.length === 0) throw new Error(`${metadata.jwks_uri} gives no keys.`);
  const keySet = set as unknown as JSONWebKeySet;
  const keyFor = createLocalJWKSet(keySet);
  const byKid = signersIn(keySet);
  return {
    metadata,
    signers: new Set(byKid.values()),
    findKey: async (header, token) => ({ key: await keyFor(header, token), signer: byKid.get(header.kid) }),
  };
}

/**
 * The operator's OpenID provider: its metadata and its keys, read when first needed. jose's remote key set is not
 * used, because it asks a failing provider again for every token, and forgets its keys while the provider is down.
 */
export class OpenIdProvider {
  private cached?: Snapshot;
  private refreshing?: Promise<Snapshot>;
  private fetchedAt = 0;
  private isDown = false;

  constructor(
    readonly issuer: string,
    private readonly log: Log,
  ) {}

  private get isStale(): boolean {
    return Date.now() - this.fetchedAt > FRESH_MS;
  }

  async metadata(): Promise<JsonObject> {
    return (await this.current()).metadata;
  }

  /** Whether a fresh snapshot has this key. It never fetches. */
  hasCurrentKey(signer: string): boolean {
    return !this.isStale && this.cached?.signers.has(signer) === true;
  }

  /** Whether the provider has removed this key. False while it cannot be reached. */
  async hasWithdrawn(signer: string): Promise<boolean> {
    try {
      // Another replica may have verified the token with a key that is newer than our snapshot.
      return !(await this.current()).signers.has(signer) && !(await this.refresh()).signers.has(signer);
    } catch {
      return false;
    }
  }

  readonly findKey: FindKey = async (header, token) => {
    const before = this.cached;
    const current = await this.current();
    try {
      return await current.findKey(header, token);
    } catch (error) {
      if ((error as { code?: string }).code !== 'ERR_JWKS_NO_MATCHING_KEY' || current !== before) throw error;
      return (await this.refresh()).findKey(header, token);
    }
  };

  private async current(): Promise<Snapshot> {
    const { cached } = this;
    if (!cached) return this.refresh();
    if (!this.isStale) return cached;
    // The cached keys are used through an outage, and no request waits for a provider that is known to be down.
    const refreshed = this.refresh().catch(() => cached);
    return this.isDown ? cached : refreshed;
  }

  private refresh(): Promise<Snapshot> {
    const pause = Math.min(COOLDOWN_MS, this.fetchedAt + COOLDOWN_MS - Date.now());
    if (this.isDown && pause > 0) return Promise.reject(this.unavailable());
    // Waiting out the cooldown, instead of refusing, accepts a token whose key is only a moment old.
    this.refreshing ??= this.fetchAfter(pause).finally(() => {
      this.refreshing = undefined;
      this.fetchedAt = Date.now();
    });
    return this.refreshing;
  }

  private async fetchAfter(pause: number): Promise<Snapshot> {
    const { issuer } = this;
    if (pause > 0) await sleep(pause);
    try {
      const snapshot = await fetchSnapshot(issuer);
      if (this.isDown) this.log('info', 'The OpenID provider answers again', { issuer });
      this.isDown = false;
      this.cached = snapshot;
      return snapshot;
    } catch (error) {
      const cause = messageOf((error as Error).cause ?? error);
      if (!this.isDown) this.log('error', 'The OpenID provider cannot be read', { issuer, error: cause });
      this.isDown = true;
      throw this.unavailable();
    }
  }

  private unavailable(): GatewayError {
    const message =
      "The gateway cannot reach its sign-in provider. Try again shortly; the gateway's log has the cause.";
    return new GatewayError('unavailable', message, { headers: { 'retry-after': String(COOLDOWN_MS / 1000) } });
  }
}
