// Which pages the tools may touch.
import { oneLine } from '../text.js';

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)\.?$/;

/** All loopback names count as one host, because a local gateway answers to several of them. */
export function isGatewayHost(url: URL, gateway: string): boolean {
  const own = new URL(gateway);
  const hostOf = ({ hostname }: URL): string => (LOOPBACK.test(hostname) ? 'localhost' : hostname.replace(/\.$/, ''));
  return hostOf(url) === hostOf(own) && url.port === own.port;
}

function isGatewayPage(url: URL, gateway: string): boolean {
  const segmentsOf = ({ pathname }: URL): string[] =>
    pathname
      .replace(/%([0-7][\da-f])/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
      .toLowerCase()
      .split('/')
      .filter(Boolean);
  const segments = segmentsOf(url);
  return isGatewayHost(url, gateway) && segmentsOf(new URL(gateway)).every((part, at) => part === segments[at]);
}

/** Why no tool may read or operate the page at this address, if none may. */
export function findRefusal(address: string, gateway: string): string | undefined {
  const url = URL.parse(address);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    return `The tools work only on http and https pages, and this tab shows ${oneLine(address, 100) || 'none'}. Use navigateTo or switchTabs first.`;
  }
  // An assistant could otherwise flip its own switches, or read what only the user may.
  return isGatewayPage(url, gateway)
    ? "This is a page of Toolbay's own gateway, which only the user may use."
    : undefined;
}

/** An address that a model gave, in full. A path is taken from `base`, and a bare host is taken for https. */
export function toWebAddress(given: string, base?: string): URL {
  const text = given.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text);
  const isRelative = /^([/?#]|\.\.?\/)/.test(text);
  const url = isRelative ? URL.parse(text, base) : URL.parse(hasScheme ? text : `https://${text}`);
  if (!url || /\s|%20/.test(url.host)) throw new Error(`${JSON.stringify(oneLine(text, 200))} is not an address.`);
  if (!hasScheme && !isRelative && LOOPBACK.test(url.hostname)) url.protocol = 'http:';
  if (!/^https?:$/.test(url.protocol))
    throw new Error(`Only http and https addresses are allowed, not ${url.protocol}`);
  if (url.username || url.password) throw new Error('An address with a user name or password is not allowed.');
  return url;
}
