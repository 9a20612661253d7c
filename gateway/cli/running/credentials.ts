import { LocalKey } from '../../store/encryption/local-key.js';
import { findRunningGateway } from './announcement.js';

/**
 * The data folder's key, if `address` leads to that folder's running gateway in local mode. The address must be the
 * announced one to the letter: under another name, such as localhost, the same port may be another program's.
 */
export function keyFor(data: string, address: URL): LocalKey | undefined {
  const running = findRunningGateway(data);
  return running?.local && new URL(running.url).origin === address.origin ? LocalKey.open(data) : undefined;
}

/** The token in TOOLBAY_TOKEN, if there is one. */
export function readToken(): string | undefined {
  const token = process.env.TOOLBAY_TOKEN?.trim();
  if (token && /[^!-~]/.test(token)) throw new Error('TOOLBAY_TOKEN must hold the token alone, with no spaces.');
  return token || undefined;
}

/** This process's environment for another to use. The token is this client's own, so it is left out. */
export function environmentWithoutToken(): Record<string, string> {
  const { TOOLBAY_TOKEN: _token, ...env } = process.env as Record<string, string>;
  return env;
}
