import { hash } from 'node:crypto';
import type { RemoteServerConfig, ServerConfig } from '../../../config/types.js';
import type { Runtime } from '../../../runtime.js';
import { CONFIG_OWNER, type Owner } from '../../owner.js';
import type { ServerDependencies } from '../server-dependencies.js';
import { hasUserHeaders } from './user-headers.js';

/** Identifies the server that a stored record belongs to. */
export interface ServerRef {
  /** Its owner's name in the store. */
  readonly owner: string;
  readonly name: string;
  /** A digest of its URL. A record that was stored for another address is ignored. */
  readonly address: string;
}

/** What the accounts code needs to know of a remote server. */
export interface AccountServer extends ServerDependencies {
  readonly config: RemoteServerConfig;
  readonly ref: ServerRef;
  readonly title: string;
  /** How a user signs in, if one can. */
  readonly kind: 'oauth' | 'key' | undefined;
  /** Its config says that every user signs in. */
  readonly needsSignIn: boolean;
  /** Its configured headers name the user, so nothing is sent to it but on a user's behalf. */
  readonly hasUserHeaders: boolean;
}

export function signInKind({ apiKey, oauth, headers = {}, url }: RemoteServerConfig): AccountServer['kind'] {
  if (apiKey) return 'key';
  if (oauth !== undefined) return oauth ? 'oauth' : undefined;
  // Then a 401 is about the operator's credential, and no user can fix it.
  const hasCredential = Object.keys(headers).some((name) => /^authorization$/i.test(name)) || /\/\/[^/?#]*@/.test(url);
  return hasCredential ? undefined : 'oauth';
}

function addressOf({ url, instance }: RemoteServerConfig): string {
  return hash('sha256', JSON.stringify([url, instance]), 'base64');
}

export function serverRefOf(owner: Owner, name: string, config: RemoteServerConfig): ServerRef {
  return { owner: owner.key, name, address: addressOf(config) };
}

/** Whether the server still exists at that address. It asks the store, since this replica may not be running it. */
export async function isSameServer(
  { config, store }: Pick<Runtime, 'config' | 'store'>,
  { owner, name, address }: ServerRef,
): Promise<boolean> {
  const now =
    owner === CONFIG_OWNER.key
      ? config.mcpServers[name]
      : (await store.servers.list(owner)).find(({ id }) => id === name)?.config;
  return now !== undefined && now.type !== 'stdio' && addressOf(now) === address;
}

/** Undefined for a server that cannot tell its users apart. */
export function toAccountServer(
  dependencies: ServerDependencies,
  owner: Owner,
  name: string,
  config: ServerConfig,
): AccountServer | undefined {
  if (config.type === 'stdio' || config.disabled || config.problem) return undefined;
  const kind = signInKind(config);
  const isPersonal = owner === CONFIG_OWNER && hasUserHeaders(config.headers);
  if (!kind && !isPersonal) return undefined;
  return {
    ...dependencies,
    config,
    kind,
    ref: serverRefOf(owner, name, config),
    title: config.title ?? name,
    needsSignIn: Boolean(config.apiKey || config.oauth),
    hasUserHeaders: isPersonal,
  };
}
