import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import type { OptionalPermission } from '../grants.js';
import { saveSettings, setSiteShared } from '../settings.js';
import { connectionForm } from './connection-form.js';
import { allowButton, OPTIONAL_PERMISSIONS } from './parts.js';
import { type State, showState } from './state.js';

const PERMISSION_WORDS: Record<OptionalPermission, [string, string]> = {
  history: ['History', 'Search the pages that you have visited.'],
  bookmarks: ['Bookmarks', 'Read, add, move and delete your bookmarks.'],
};

function permissionRow(permission: OptionalPermission, isGranted: boolean): TemplateResult {
  const [title, meaning] = PERMISSION_WORDS[permission];
  const withdraw = (): Promise<boolean> => chrome.permissions.remove({ permissions: [permission] });
  return html`<div class="row">
    <div><p><strong>${title}</strong></p><p class="muted">${meaning}</p></div>
    ${isGranted ? html`<button @click=${withdraw}>Lock ${permission}</button>` : allowButton(permission)}
  </div>`;
}

function scriptsRow({ settings, grants }: State): TemplateResult {
  const choose = (event: Event): Promise<void> =>
    saveSettings({ allowScripts: (event.target as HTMLInputElement).checked });
  const openDetails = (): unknown => chrome.tabs.create({ url: `chrome://extensions/?id=${chrome.runtime.id}` });
  return html`<div class="row">
      <div>
        <p><strong>Scripts</strong></p>
        <p class="muted" id="scripts-help">A script can do all that you can on a site, and read the passwords in its forms.</p>
      </div>
      <label class="check"><input type="checkbox" aria-describedby="scripts-help" .checked=${live(settings.allowScripts)} @change=${choose} /> Allow scripts</label>
    </div>
    ${
      settings.allowScripts && !grants.userScripts
        ? html`<div class="advice row" role="status">
            <p>One more step: turn on “Allow user scripts” in the browser's page for this extension.</p>
            <button @click=${openDetails}>Open it</button>
          </div>`
        : nothing
    }`;
}

function siteRow(origin: string): TemplateResult {
  return html`<div class="row">
    <p>${origin}</p>
    <button aria-label="Stop sharing ${origin}" @click=${() => setSiteShared(origin, false)}>Stop sharing</button>
  </div>`;
}

showState((state) => {
  const { sites } = state.settings;
  return html`<header><h1>Toolbay</h1></header>
    <main>
      ${connectionForm(state)}
      <section class="card" aria-labelledby="locked-title">
        <h2 id="locked-title">Tools that need your permission</h2>
        ${OPTIONAL_PERMISSIONS.map((permission) => permissionRow(permission, state.grants[permission]))}
        ${scriptsRow(state)}
      </section>
      <section class="card" aria-labelledby="sites-title">
        <h2 id="sites-title">Sites that share their tools</h2>
        ${sites.length > 0 ? sites.map(siteRow) : html`<p class="muted">None yet. When a site offers tools, the popup asks whether to share them.</p>`}
      </section>
    </main>`;
});
