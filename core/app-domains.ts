// The origins that an MCP App declares in `_meta.ui.csp`. They end up in a header, so nothing else gets through.
import { isJsonObject } from './json.js';

const KINDS = ['connectDomains', 'resourceDomains', 'frameDomains', 'baseUriDomains'] as const;
const MAX_PER_KIND = 20;
const MAX_LENGTH = 200;
/** A host, or the subdomains of a name with a dot in it. No keyword, bare scheme or lone `*`. */
const SOURCE =
  /^(?:(?:http|ws)s?:\/\/)?(\*\.(?=[a-z\d-]+\.[a-z]))?((?:[a-z\d-]+\.)*[a-z\d-]+)(?::(\d{1,5}))?(?:\/[\w.~@%/-]*)?$/i;

export type AppDomains = Record<(typeof KINDS)[number], string[]>;

/** A policy that allows port 80 allows 443 too. */
const portOf = (port = ''): number => ([80, 443].includes(Number(port)) ? 0 : Number(port));

function isAllowed(source: unknown, barred: readonly URL[]): source is string {
  const [, wildcard, host, port] =
    (typeof source === 'string' && source.length <= MAX_LENGTH && SOURCE.exec(source)) || [];
  if (!host) return false;
  const name = host.toLowerCase();
  return !barred.some(
    (url) =>
      portOf(url.port) === portOf(port) && (wildcard ? url.hostname.endsWith(`.${name}`) : url.hostname === name),
  );
}

/** Leaves out what is malformed, and whatever would cover one of the `barred` addresses. */
export function readAppDomains(declared: unknown, barred: readonly URL[]): AppDomains {
  const entries = KINDS.map((kind) => {
    const list = isJsonObject(declared) && Array.isArray(declared[kind]) ? declared[kind] : [];
    return [kind, [...new Set(list.filter((source) => isAllowed(source, barred)))].slice(0, MAX_PER_KIND)];
  });
  return Object.fromEntries(entries);
}
