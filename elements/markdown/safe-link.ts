import { html } from 'lit';

const SCHEMES = ['https:', 'http:', 'mailto:'];

/** A link if `address` is a whole web or mail address, else only its label. A relative one would point into the page's site. */
export function safeLink(address: string, label: unknown): unknown {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !SCHEMES.includes(url.protocol)) return label;
  // The title is always the destination: the label is untrusted.
  return html`<a part="link" href=${url.href} title=${url.href} target="_blank" rel="noopener noreferrer nofollow">${label}</a>`;
}
