import type { Caller } from '../../../../core/scopes.js';
import type { RemoteServerConfig } from '../../../config/types.js';

const PLACEHOLDER = /\$\{user\.(id|org)\}/g;

export function hasUserHeaders(headers: Record<string, string> = {}): boolean {
  return Object.values(headers).some((value) => value.search(PLACEHOLDER) >= 0);
}

export function hasOrgHeaders(headers: Record<string, string> = {}): boolean {
  return Object.values(headers).some((value) => value.includes('${user.org}'));
}

/** Percent-encodes unusual characters, so that an id cannot break out of its header value or collide with another. */
function encodeForHeader(id: string): string {
  return id.replace(/[^\w.~@|:+/-]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

/** The configured headers as one user's requests carry them, under lower-case names. */
export function fillUserHeaders(
  headers: Record<string, string> = {},
  { user, org = '' }: Caller,
): Record<string, string> {
  const fill = (value: string): string =>
    value.replace(PLACEHOLDER, (_, field) => encodeForHeader(field === 'id' ? user : org));
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), fill(value)]));
}

/** The header that carries a user's token or key. */
export function credentialHeader({ apiKey }: RemoteServerConfig, token: string): Record<string, string> {
  const { header = 'authorization', prefix } = typeof apiKey === 'object' ? apiKey : {};
  const name = header.toLowerCase();
  const before = prefix ?? (name === 'authorization' ? 'Bearer ' : '');
  // People paste the whole header from a server's instructions.
  return { [name]: token.startsWith(before) ? token : before + token };
}
