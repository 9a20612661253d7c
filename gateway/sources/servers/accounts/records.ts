// What accounts keep in the vault.

import { randomUUID } from 'node:crypto';
import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../../../core/json.js';
import type { Runtime } from '../../../runtime.js';
import { userOwner } from '../../owner.js';
import { CREDENTIAL_CHANGED } from '../topics.js';
import type { ServerPlace } from './account-server.js';

/** Who gives a user's tokens, to which client, and for what. */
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
  /** A user's. */
  credential: Credential;
  /** A user's: the sign-in that they began last. */
  'sign-in': { state: string };
  /** The server's: someone has an account with it, or it has asked for one, with this `WWW-Authenticate`. */
  server: { challenge?: string };
  /** The server's: the client that the gateway is to it. */
  client: { issuer: string; client: OAuthClientInformationMixed; redirectUri?: string; registeredAt?: number };
}

/** One record about one server. One that was written for another address reads as absent. */
export class Slot<Kind extends keyof Records> {
  private readonly owner: string;
  private readonly key: string;

  /** Without a user, the record is the server's own, and goes when its owner does. */
  constructor(
    private readonly runtime: Runtime,
    private readonly place: ServerPlace,
    kind: Kind,
    user?: string,
  ) {
    this.owner = user === undefined ? place.owner : userOwner(user).key;
    this.key = JSON.stringify([kind, place.owner, place.name]);
  }

  async read(): Promise<{ value: Records[Kind]; version: number } | undefined> {
    const entry = await this.runtime.store.vault.read(this.owner, this.key);
    if (entry?.value.address !== this.place.address) return undefined;
    return { value: entry.value as unknown as Records[Kind], version: entry.version };
  }

  write(value: Records[Kind], options?: { expiresAt?: number; ifVersion?: number }): Promise<boolean> {
    const bound: JsonObject = { ...value, address: this.place.address };
    return this.runtime.store.vault.write(this.owner, this.key, bound, options);
  }

  remove(ifVersion?: number): Promise<boolean> {
    return this.runtime.store.vault.remove(this.owner, this.key, ifVersion);
  }

  withLock<T>(work: () => Promise<T>): Promise<T> {
    return this.runtime.store.withLock(JSON.stringify([this.owner, this.key]), work);
  }
}

export function listingKey({ owner, name }: ServerPlace, user: string): string {
  return JSON.stringify([userOwner(user).key, owner, name]);
}

/** Every replica reads the user's credential, and the server's own record, again. */
export function announce({ bus }: Runtime, { owner, name }: ServerPlace, user: string): Promise<void> {
  return bus.publish(CREDENTIAL_CHANGED, { user, server: JSON.stringify([owner, name]) });
}

/** From now on, every replica looks for its users' credentials before it calls this server. */
export async function markServer(runtime: Runtime, place: ServerPlace, challenge?: string): Promise<void> {
  const slot = new Slot(runtime, place, 'server');
  if (challenge !== undefined || !(await slot.read())) await slot.write({ challenge });
}

export async function saveCredential(
  runtime: Runtime,
  place: ServerPlace,
  user: string,
  credential: Omit<Credential, 'id'>,
): Promise<void> {
  await markServer(runtime, place);
  await new Slot(runtime, place, 'sign-in', user).remove();
  await new Slot(runtime, place, 'credential', user).write({ ...credential, id: randomUUID() });
  await announce(runtime, place, user);
}

/** Also ends a sign-in that is under way. Resolves to the credential that there was. */
export async function dropCredential(
  runtime: Runtime,
  place: ServerPlace,
  user: string,
): Promise<Credential | undefined> {
  const slot = new Slot(runtime, place, 'credential', user);
  await new Slot(runtime, place, 'sign-in', user).remove();
  // After any refresh, so that the tokens handed back are the last ones.
  const dropped = await slot.withLock(async () => {
    const entry = await slot.read();
    await slot.remove();
    return entry?.value;
  });
  await announce(runtime, place, user);
  await runtime.store.listings.remove(listingKey(place, user));
  return dropped;
}

/** For a server that was removed. */
export async function forgetServer(runtime: Runtime, place: ServerPlace, user: string): Promise<void> {
  await dropCredential(runtime, place, user);
  await new Slot(runtime, place, 'server').remove();
  await new Slot(runtime, place, 'client').remove();
}
