import { isJsonObject } from '../../core/json.js';
import type { CallContext } from '../sources/source.js';

const MAX_CLIENT_NAME_LENGTH = 80;
/** Control characters, lone surrogates, line breaks and bidirectional overrides. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu;
const PLAIN = /^[ -~]*$/;

/** A name that someone else chose, as one line of at most `most` characters. */
export function printable(name: string, most: number): string {
  if (name.length <= most && PLAIN.test(name)) return name;
  return (name.length > most ? `${name.slice(0, most - 1)}…` : name).replace(UNPRINTABLE, '\ufffd');
}

/** The name in an MCP client's `clientInfo`. */
export function nameInClientInfo(info: unknown): string | undefined {
  const name = isJsonObject(info) ? info.name : undefined;
  return typeof name === 'string' && name !== '' ? printable(name, MAX_CLIENT_NAME_LENGTH) : undefined;
}

/** The calling client's name, for people to read. A client names itself, so nothing may be decided by this. */
export function clientNameOf({ client, caller }: Pick<CallContext, 'client' | 'caller'>): string {
  const declared = client?.name;
  if (declared !== undefined) return declared;
  const tokenName = caller.token?.name;
  if (tokenName) return printable(tokenName, MAX_CLIENT_NAME_LENGTH);
  return client ? 'MCP' : 'REST';
}
