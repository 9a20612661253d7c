import type { SignInStart } from '../../../core/wire.js';

const WIDTH = 520;
const HEIGHT = 700;
const POLL_MS = 400;

/** Must be called during the click: later, a browser blocks it. */
export function openPopup(): Window | null {
  const left = screenX + (outerWidth - WIDTH) / 2;
  const top = screenY + (outerHeight - HEIGHT) / 2;
  return open('', '_blank', `popup,width=${WIDTH},height=${HEIGHT},left=${left},top=${top}`);
}

/**
 * Sends the popup to the gateway, and hands it the ticket when it asks. Only there can that become a cookie, since a
 * browser refuses the gateway's cookies to a page on another site. Resolves when the popup has closed.
 */
export function navigatePopup(popup: Window, { url, ticket }: SignInStart): Promise<void> {
  const gateway = new URL(url).origin;
  const listening = new AbortController();
  const handleMessage = ({ source, origin, data }: MessageEvent): void => {
    if (source !== popup || origin !== gateway || data?.toolbayTicket !== null) return;
    // Once, or a browser that keeps no cookies would ask for ever.
    listening.abort();
    popup.postMessage({ toolbayTicket: ticket }, gateway);
  };
  addEventListener('message', handleMessage, listening);
  popup.location.replace(url);
  return new Promise((resolve) => {
    const timer = setInterval(() => {
      if (!popup.closed) return;
      clearInterval(timer);
      listening.abort();
      resolve();
    }, POLL_MS);
  });
}
