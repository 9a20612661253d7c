// The page that MCP Apps calls the sandbox proxy. It holds an app's frame, which inherits its policy, and relays messages.

import { type AppDomains, readAppDomains } from '../../core/app-domains.js';
import { GatewayError } from '../kernel/errors.js';
import { tryParseJson } from '../kernel/read-body.js';

/** No `allow-same-origin`: this page comes from the gateway, whose origin is the console's and may be the host page's. */
const SANDBOX = 'allow-scripts allow-forms';

/** A frame without an origin throws at any use of storage. Apps written for hosts that give them one get this. */
const STORAGE_IN_MEMORY = `
for (const name of ['localStorage', 'sessionStorage']) {
  const items = Object.create({
    getItem: (key) => (Object.hasOwn(items, key) ? String(items[key]) : null),
    setItem: (key, value) => void (items[key] = String(value)),
    removeItem: (key) => void delete items[key],
    clear: () => Object.keys(items).forEach((key) => delete items[key]),
    key: (index) => Object.keys(items)[index] ?? null,
    get length() { return Object.keys(items).length; },
  });
  Object.defineProperty(window, name, { value: items, configurable: true });
}
Object.defineProperty(document, 'cookie', { get: () => '', set() {}, configurable: true });`;

const PAGE = `<!doctype html>
<html lang="en"><title>App</title>
<style>
html { color-scheme: light dark; }
html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0; }
</style>
<body><script>
const RESERVED = 'ui/notifications/sandbox-';
let view;
addEventListener('message', ({ source, data }) => {
  if (!String(data?.method).startsWith(RESERVED)) {
    // Neither frame has an origin that could be named, so each is known by its window.
    if (source === parent) view?.contentWindow.postMessage(data, '*');
    else if (view && source === view.contentWindow) parent.postMessage(data, '*');
  } else if (source === parent && !view && data.method === RESERVED + 'resource-ready') {
    view = document.createElement('iframe');
    view.title = 'App';
    view.sandbox = '${SANDBOX}';
    if (data.params.permissions?.clipboardWrite) view.allow = 'clipboard-write *';
    view.srcdoc = '<script>' + ${JSON.stringify(STORAGE_IN_MEMORY)} + '<\\/script>' + data.params.html;
    document.body.append(view);
  }
});
if (parent !== window) parent.postMessage({ jsonrpc: '2.0', method: RESERVED + 'proxy-ready', params: {} }, '*');
</script>`;

/** The specification's policy without `'self'`, which here would be the gateway. */
function policyOf({ connectDomains, resourceDomains, frameDomains, baseUriDomains }: AppDomains): string {
  const directives = {
    'default-src': [],
    'script-src': ["'unsafe-inline'", ...resourceDomains],
    'style-src': ["'unsafe-inline'", ...resourceDomains],
    'img-src': ['data:', ...resourceDomains],
    'media-src': ['data:', ...resourceDomains],
    'font-src': resourceDomains,
    'connect-src': connectDomains,
    // It also says where the app's own frame may go.
    'frame-src': frameDomains,
    'base-uri': baseUriDomains,
    'object-src': [],
    'form-action': [],
    sandbox: [SANDBOX],
  };
  return Object.entries(directives)
    .map(([name, sources]) => `${name} ${sources.join(' ') || "'none'"}`)
    .join('; ');
}

/** `?csp=` holds the app's declared domains as JSON. */
export function serveAppSandbox(url: URL): Response {
  const declared = tryParseJson(url.searchParams.get('csp') ?? '{}');
  if (declared === undefined) throw new GatewayError('malformed', '"csp" must be JSON.');
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policyOf(readAppDomains(declared, [url])),
    'referrer-policy': 'no-referrer',
    'x-dns-prefetch-control': 'off',
    'cache-control': 'no-cache',
  };
  return new Response(PAGE, { headers });
}
