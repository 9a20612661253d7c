// What more than one of the extension's pages shows.
import { html, nothing, type TemplateResult } from 'lit';
import type { OptionalPermission } from '../grants.js';
import type { State } from './state.js';

export const OPTIONAL_PERMISSIONS: readonly OptionalPermission[] = ['history', 'bookmarks'];

export const openOptions = (): Promise<void> => chrome.runtime.openOptionsPage();

/** The browser asks the user, and only in answer to a click. */
export function allowButton(permission: OptionalPermission): TemplateResult {
  return html`<button @click=${() => chrome.permissions.request({ permissions: [permission] })}>Allow ${permission}</button>`;
}

export function connectionBadge({ link, settings }: State, user?: string): TemplateResult {
  const state = settings.gateway ? link.state : 'failed';
  const words = { connecting: 'Connecting…', connected: 'Connected', failed: 'Not connected' };
  return html`<span class="status ${state}" role="status">${words[state]}${user ? html` as <bdi>${user}</bdi>` : nothing}</span>`;
}

/** In place of a page's elements, until they have a gateway that lets them in. */
export function setUpNotice({ link, settings }: State): TemplateResult | undefined {
  const refusal = link.state === 'failed' && link.code !== 'unreachable' ? link.message : undefined;
  if (settings.gateway && !refusal) return undefined;
  return html`<main class="empty">
    <p>${settings.gateway ? 'The gateway did not take this browser.' : 'Connect this browser to your Toolbay gateway.'}</p>
    ${settings.gateway ? html`<p class="muted">${refusal}</p>` : nothing}
    <button class="primary" @click=${openOptions}>Open the options</button>
  </main>`;
}
