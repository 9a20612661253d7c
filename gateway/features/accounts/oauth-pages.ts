// The pages that a sign-in's popup shows between the picker and the provider.
import { createHash } from 'node:crypto';

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { display: grid; place-content: center; min-height: 100dvh; margin: 0; text-align: center }
main { max-width: 24em; padding: 2em; overflow-wrap: anywhere }
h1 { margin: 0.6em 0 0.3em; font-size: 1.25em; font-weight: 600 }
p { margin: 0; opacity: 0.75 }
svg { width: 3em; fill: none; stroke: light-dark(#2f5bd7, #8fb0ff); stroke-width: 1; stroke-linecap: round; stroke-linejoin: round }
.done svg { stroke: light-dark(#1a7f37, #56d364) }
.failed svg { stroke: light-dark(#c5221f, #ff8a80) }`;

const MARKS = { waiting: 'M5 8h6M8.5 5.5 11 8l-2.5 2.5', done: 'm5 8.2 2 2 4-4.4', failed: 'M8 4.8v3.8M8 11v.1' };

/** The provider gets no reference to the page that opened the popup. */
const LEAVE = 'window.opener = null; location.replace(document.body.dataset.next);';

const ASK_FOR_TICKET = `
const { page, name, attributes } = document.body.dataset;
const giveUp = () => { for (const main of document.querySelectorAll('main')) main.hidden = main.className !== 'failed'; };
addEventListener('message', ({ source, origin, data }) => {
  if (source !== opener || origin !== page || !/^[\\w-]+$/.test(data?.toolbayTicket ?? '')) return;
  document.cookie = name + '=' + data.toolbayTicket + '; ' + attributes;
  location.reload();
});
opener?.postMessage({ toolbayTicket: null }, page);
setTimeout(giveUp, opener ? 5000 : 0);`;

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function message(tone: keyof typeof MARKS, heading: string, text: string, isHidden = false): string {
  const mark = `<svg viewBox="0 0 16 16" aria-hidden="true"><circle cx="8" cy="8" r="7"/><path d="${MARKS[tone]}"/></svg>`;
  return `<main class="${tone}"${isHidden ? ' hidden' : ''}>${mark}<h1>${escapeHtml(heading)}</h1><p>${escapeHtml(text)}</p></main>`;
}

/** The script is fixed text. What it needs to know is in `data`. */
function page(body: string, script: string, data: Record<string, string> = {}, status = 200): Response {
  const allow = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
  const attributes = Object.entries(data).map(([name, value]) => ` data-${name}="${escapeHtml(value)}"`);
  const html = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Toolbay</title><style>${STYLE}</style><body${attributes.join('')}>${body}<script>${script}</script></body></html>`;
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': `default-src 'none'; style-src ${allow(STYLE)}; script-src ${allow(script)}; frame-ancestors 'none'`,
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
  };
  return new Response(html, { status, headers });
}

function waiting(title: string): string {
  return message('waiting', `Signing in to ${title}`, 'One moment…');
}

export function leavingPage(title: string, next: string): Response {
  return page(waiting(title), LEAVE, { next });
}

export function ticketPage(
  title: string,
  data: { page: string; name: string; attributes: string },
  otherwise: string,
): Response {
  return page(waiting(title) + message('failed', 'Not signed in', otherwise, true), ASK_FOR_TICKET, data);
}

export function signedInPage(title: string): Response {
  return page(message('done', `Signed in to ${title}`, 'You can close this window.'), 'window.close();');
}

export function failurePage(cause: string, status: number): Response {
  return page(message('failed', 'Not signed in', cause), '', {}, status);
}
