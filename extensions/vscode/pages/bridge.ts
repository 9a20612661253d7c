// Runs before the scripts of whatever page the viewer shows, and answers the extension's calls.
import type { ToolResult } from 'toolbay/client';
import { registerWebHandler } from 'toolbay/page';
import { type Call, runCall } from '../calls.js';
import { PAGE_TOOLS } from '../tools.js';
import { connectToExtension } from './extension-peer.js';

/** A webview's address is hundreds of characters that mean nothing to a model, so results keep only its route. */
async function call(request: Call, signal: AbortSignal): Promise<ToolResult> {
  const result = await runCall(PAGE_TOOLS, request, signal);
  // Only its start, because the tools cut an address that is very long.
  const start = location.href.replace(/#.*/, '').slice(0, 400);
  const shorten = (word: string): string => (word.startsWith(start) ? `viewer:${location.hash.slice(0, 500)}` : word);
  for (const block of result.content) block.text &&= block.text.replace(/\S+/g, shorten);
  return result;
}

const extension = connectToExtension({ call });
addEventListener('load', () => extension.notify('loaded'));

// A page's own copy of `toolbay/page` would keep its handlers where these tools do not look.
Object.assign(globalThis, { toolbay: { registerWebHandler } });

// The editor cancels every click on a link, once it reaches the window. That would leave hash routes dead.
document.addEventListener('click', (event) => {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const href = link?.getAttribute('href');
  if (!event.defaultPrevented && href?.startsWith('#')) location.hash = href;
});
