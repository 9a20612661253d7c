// Keeps servers that users add from reaching the network that the gateway itself is on.
import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { GatewayError } from '../../kernel/errors.js';

export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  if (parsed.kind() === 'ipv4') return parsed.range() === 'unicast';
  const bytes = parsed.toByteArray();
  // NAT64 leads to the IPv4 address in the last four bytes.
  if (parsed.match(ipaddr.parseCIDR('64:ff9b::/96'))) return isPublicAddress(bytes.slice(12).join('.'));
  return parsed.range() === 'unicast' && parsed.match(ipaddr.parseCIDR('2000::/3'));
}

function refusal(): GatewayError {
  return new GatewayError(
    'address_refused',
    'The address is a loopback, private or link-local one. The operator can allow these with "allowPrivateAddresses".',
  );
}

/** Refuses what can be seen from the URL alone. An address in a URL is never looked up, so it must be checked here. */
export function checkUrl(url: URL): void {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (isIP(host) ? !isPublicAddress(host) : /(?:^|\.)localhost\.?$/.test(host)) throw refusal();
}

/** A socket connects to what this returns, so the address checked is the address used, whatever DNS says later. */
export const lookUpPublicAddress: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, { ...options, all: true }, (error, addresses) => {
    const [first] = addresses ?? [];
    if (error || !first) callback(error ?? refusal(), []);
    else if (!addresses.every(({ address }) => isPublicAddress(address))) callback(refusal(), []);
    else if (options.all) callback(null, addresses);
    else callback(null, first.address, first.family);
  });
};
