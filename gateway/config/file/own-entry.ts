import { resolve } from 'node:path';
import type { JsonObject } from '../../../core/json.js';
import { isLoopback } from '../locations.js';

/** What identifies this gateway, so that an entry that points at it can be recognised. */
export interface GatewayIdentity {
  port: number;
  /** The host that it binds, beside loopback. */
  host?: string;
  data: string;
  file: string;
}

const PROGRAM = /(^|[\\/])toolbay(@[^\\/]*|\.cmd|\.exe)?$|[\\/]gateway[\\/]cli[\\/]main\.[jt]s$/i;

export function isOwnAddress(address: unknown, own: Pick<GatewayIdentity, 'port' | 'host'>): boolean {
  if (typeof address !== 'string' || !/^http:/i.test(address) || !URL.canParse(address)) return false;
  const { hostname, port, pathname } = new URL(address);
  const here = isLoopback(hostname) || hostname === '0.0.0.0' || hostname === own.host;
  return here && Number(port || 80) === own.port && /^\/(mcp\/?)?$/.test(pathname);
}

/** The options of `toolbay stdio`, when that is what the entry runs. */
export function stdioOptions({ command, args }: JsonObject): Map<string, string> | undefined {
  const words = [command, ...(Array.isArray(args) ? args : [])].map(String);
  const start = words.findIndex((word, index) => PROGRAM.test(word) && words[index + 1] === 'stdio');
  if (start < 0) return undefined;
  const rest = words.slice(start + 2).flatMap((word) => /^(--[\w-]+)=(.*)$/.exec(word)?.slice(1) ?? word);
  return new Map(rest.flatMap((word, index) => (word.startsWith('--') ? [[word, rest[index + 1] ?? '']] : [])));
}

/** Whether an entry plainly leads back to this gateway. The `Toolbay-Via` header stops the loops that this misses. */
export function pointsAtGateway(entry: JsonObject, own: GatewayIdentity): boolean {
  const options = stdioOptions(entry);
  if (!options) return [entry.url, entry.args].flat().some((word) => isOwnAddress(word, own));
  if (options.has('--url')) return isOwnAddress(options.get('--url'), own);
  const names = (option: string, path: string): boolean => resolve(own.file, '..', options.get(option) ?? '') === path;
  return !options.has('--data') || names('--data', own.data) || names('--config', own.file);
}
