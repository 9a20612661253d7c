import { createHash } from 'node:crypto';
import type { RemoteServerConfig, ServerConfig } from '../../../config/types.js';
import type { Runtime } from '../../../runtime.js';
import { CONFIG_OWNER, type Owner } from '../../owner.js';
import type { Sender } from '../transports/http-client.js';
import { namesUser } from './user-headers.js';

/** Which server something stored belongs to. */
export interface ServerPlace {
  /** Its owner's name in the store. */
  readonly owner: string;
  readonly name: string;
  /** A digest of where it is. What was stored under another one is not this server's. */
  readonly address: string;
}

/** A remote server, as far as its users' accounts go. */
export interface AccountServer {
  readonly runtime: Runtime;
  /** Guarded, if the server was added through the API. */
  readonly client: Sender;
  readonly config: RemoteServerConfig;
  readonly place: ServerPlace;
  readonly title: string;
  /** How a user signs in, if one can. */
  readonly kind: 'oauth' | 'key' | undefined;
  /** Its config says that every user signs in. */
  readonly needsSignIn: boolean;
  /** Its configured headers name the user, so nothing is sent to it but on a user's behalf. */
  readonly namesUser: boolean;
}

export function signInKind({ apiKey, oauth, headers = {}, url }: RemoteServerConfig): AccountServer['kind'] {
  if (apiKey) return 'key';
  if (oauth !== undefined) return oauth ? 'oauth' : undefined;
  // Then a 401 is about the operator's credential, and no user can mend it.
  const hasCredential = Object.keys(headers).some((name) => /^authorization$/i.test(name)) || /\/\/[^/?#]*@/.test(url);
  return hasCredential ? undefined : 'oauth';
}

function addressOf({ url, instance }: RemoteServerConfig): string {
  return createHash('sha256')
    .update(JSON.stringify([url, instance]))
    .digest('base64');
}

export function placeOf(owner: Owner, name: string, config: RemoteServerConfig): ServerPlace {
  return { owner: owner.key, name, address: addressOf(config) };
}

/** Asks the store, since this replica may not be running the server. */
export async function isStillThere(
  { config, store }: Runtime,
  { owner, name, address }: ServerPlace,
): Promise<boolean> {
  const now =
    owner === CONFIG_OWNER.key
      ? config.mcpServers[name]
      : (await store.servers.list(owner)).find(({ id }) => id === name)?.config;
  return now !== undefined && now.type !== 'stdio' && addressOf(now) === address;
}

/** Undefined for a server that cannot tell its users apart. */
export function toAccountServer(
  { runtime, client }: Pick<AccountServer, 'runtime' | 'client'>,
  owner: Owner,
  name: string,
  config: ServerConfig,
): AccountServer | undefined {
  if (config.type === 'stdio' || config.disabled || config.problem) return undefined;
  const kind = signInKind(config);
  const isPersonal = owner === CONFIG_OWNER && namesUser(config.headers);
  if (!kind && !isPersonal) return undefined;
  return {
    runtime,
    client,
    config,
    kind,
    place: placeOf(owner, name, config),
    title: config.title ?? name,
    needsSignIn: Boolean(config.apiKey || config.oauth),
    namesUser: isPersonal,
  };
}
