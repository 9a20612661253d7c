// What accounts keep in the vault.

import { randomUUID } from 'node:crypto';
import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../../../core/json.js';
import type { Runtime } from '../../../runtime.js';
import { userOwner } from '../../owner.js';
import { CREDENTIAL_CHANGED } from '../topics.js';
import type { ServerRef } from './account-server.js';

/** The OAuth provider that issues a user's tokens, with the client, resource and scope that they are for. */
export interface Authority {
  readonly metadata: AuthorizationServerMetadata;
  readonly client: OAuthClientInformationMixed;
  readonly resource: string;
  readonly scope?: string;
}

export interface Tokens {
  /** Absent once the sign-in has run out. */
  readonly token?: string;
  readonly refreshToken?: string;
  readonly refreshAt?: number;
}

export interface Credential extends Tokens {
  /** New at each sign-in, and kept through refreshes. */
  readonly id: string;
  readonly authority?: Authority;
  /** What the server has asked for beyond the scope that was granted. */
  readonly wantedScope?: string;
}

interface Records {
  /** Per user. */
  credential: Credential;
  /** Per user: the sign-in that they began last. */
  'sign-in': { state: string };
  /** Per server. It exists once a user has an account, or the server has asked for one with this `WWW-Authenticate`. */
  server: { challenge?: string };
  /** Per server: the gateway's OAuth client at the server's provider. */
  client: { issuer: string; client: OAuthClientInformationMixed; redirectUri?: string; registeredAt?: number };
}

export type Versioned<Value> = { readonly value: Value; readonly version: number };
export type WithStore = Pick<Runtime, 'store'>;
type WithStoreAndBus = Pick<Runtime, 'store' | 'bus'>;

/** One record about one server. One that was written for another address reads as absent. */
export class VaultRecord<Kind extends keyof Records> {
  private readonly owner: string;
  private readonly key: string;

  /** Without a user, the record is the server's own, and is deleted with the server's owner. */
  constructor(
    private readonly runtime: WithStore,
    private readonly ref: ServerRef,
    kind: Kind,
    user?: string,
  ) {
    this.owner = user === undefined ? ref.owner : userOwner(user).key;
    this.key = JSON.stringify([kind, ref.owner, ref.name]);
  }

  async read(): Promise<Versioned<Records[Kind]> | undefined> {
    const entry = await this.runtime.store.vault.read(this.owner, this.key);
    if (entry?.value.address !== this.ref.address) return undefined;
    return { value: entry.value as unknown as Records[Kind], version: entry.version };
  }

  write(value: Records[Kind], options?: { expiresAt?: number; ifVersion?: number }): Promise<boolean> {
    const bound: JsonObject = { ...value, address: this.ref.address };
    return this.runtime.store.vault.write(this.owner, this.key, bound, options);
  }

  remove(ifVersion?: number): Promise<boolean> {
    return this.runtime.store.vault.remove(this.owner, this.key, ifVersion);
  }

  withLock<T>(work: () => Promise<T>): Promise<T> {
    return this.runtime.store.withLock(JSON.stringify([this.owner, this.key]), work);
  }
}

export function listingKey({ owner, name }: ServerRef, user: string): string {
  return JSON.stringify([userOwner(user).key, owner, name]);
}

/** Makes every replica reread the user's credential and the server's own record. */
export function publishCredentialChange(
  { bus }: Pick<Runtime, 'bus'>,
  { owner, name }: ServerRef,
  user: string,
): Promise<void> {
  return bus.publish(CREDENTIAL_CHANGED, { user, server: JSON.stringify([owner, name]) });
}

/** Once this record exists, every replica looks for its users' credentials before it calls this server. */
export async function saveServerRecord(runtime: WithStore, ref: ServerRef, challenge?: string): Promise<void> {
  const record = new VaultRecord(runtime, ref, 'server');
  if (challenge !== undefined || !(await record.read())) await record.write({ challenge });
}

export async function saveCredential(
  runtime: WithStoreAndBus,
  ref: ServerRef,
  user: string,
  credential: Omit<Credential, 'id'>,
): Promise<void> {
  await saveServerRecord(runtime, ref);
  await new VaultRecord(runtime, ref, 'sign-in', user).remove();
  await new VaultRecord(runtime, ref, 'credential', user).write({ ...credential, id: randomUUID() });
  await publishCredentialChange(runtime, ref, user);
}

/** Also ends a sign-in that is under way. Resolves to the credential that was removed. */
export async function dropCredential(
  runtime: WithStoreAndBus,
  ref: ServerRef,
  user: string,
): Promise<Credential | undefined> {
  const record = new VaultRecord(runtime, ref, 'credential', user);
  await new VaultRecord(runtime, ref, 'sign-in', user).remove();
  // After any refresh, so that the tokens handed back are the last ones.
  const dropped = await record.withLock(async () => {
    const entry = await record.read();
    await record.remove();
    return entry?.value;
  });
  await publishCredentialChange(runtime, ref, user);
  await runtime.store.listings.remove(listingKey(ref, user));
  return dropped;
}

/** For a server that was removed. */
export async function forgetServer(runtime: WithStoreAndBus, ref: ServerRef, user: string): Promise<void> {
  await dropCredential(runtime, ref, user);
  await new VaultRecord(runtime, ref, 'server').remove();
  await new VaultRecord(runtime, ref, 'client').remove();
}
