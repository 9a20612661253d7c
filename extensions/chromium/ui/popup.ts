import 'toolbay/elements/tool-approval';
import 'toolbay/elements/toolbay-provider';
import 'toolbay/elements/tools-panel';
import { html, nothing } from 'lit';
import { setSiteShared } from '../settings.js';
import { allowButton, connectionBadge, OPTIONAL_PERMISSIONS, openOptions, setUpNotice } from './parts.js';
import { type State, showState } from './state.js';

// Known beforehand, because the side panel opens only in direct answer to a click.
const { id: windowId = 0 } = await chrome.windows.getLastFocused({ windowTypes: ['normal'] });

async function openAgent(): Promise<void> {
  await chrome.sidePanel.open({ windowId });
  close();
}

function siteRow({ site, settings }: State): unknown {
  if (!site) return nothing;
  const { origin, tools, problem } = site;
  const isShared = settings.sites.includes(origin);
  const count = tools.length === 1 ? '1 tool' : `${tools.length} tools`;
  const button = html`<button class=${isShared ? '' : 'primary'} @click=${() => setSiteShared(origin, !isShared)}>
    ${isShared ? 'Stop sharing' : 'Share'}
  </button>`;
  return html`<section class="row" aria-label="This site">
    <div>
      <p><strong>${origin.replace('https://', '')}</strong> ${isShared ? 'shares' : 'offers'} ${count}</p>
      <p class=${problem ? 'fault' : 'muted clip'}>${problem ?? tools.join(', ')}</p>
    </div>
    ${isShared || tools.length > 0 ? button : nothing}
  </section>`;
}

function grantRow({ grants }: State): unknown {
  const missing = OPTIONAL_PERMISSIONS.filter((permission) => !grants[permission]);
  if (missing.length === 0) return nothing;
  return html`<section class="row" aria-label="Locked tools"><p class="muted">Unlock more tools</p>${missing.map(allowButton)}</section>`;
}

showState((state) => {
  const { gateway, token } = state.settings;
  return html`<header>
      <h1>Toolbay</h1>
      ${connectionBadge(state)}
      <button class="quiet" @click=${openAgent}>Side panel</button>
      <button class="quiet" @click=${openOptions}>Options</button>
    </header>
    ${
      setUpNotice(state) ??
      html`<main class="picker">
        <toolbay-provider .gateway=${gateway} .token=${token}>
          <tool-approval inline><span slot="empty"></span></tool-approval>
          ${siteRow(state)}
          <tools-panel></tools-panel>
          ${grantRow(state)}
        </toolbay-provider>
      </main>`
    }`;
});
