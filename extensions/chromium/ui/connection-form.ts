import { html, nothing, type TemplateResult } from 'lit';
import { saveSettings } from '../settings.js';
import { connectionBadge } from './parts.js';
import { type State, wakeWorker } from './state.js';

const DEFAULT_GATEWAY = 'http://127.0.0.1:8420';
const TOKEN_COMMAND = 'toolbay token create --user NAME --scope read switch call approve publish extension';

/** People paste the address that they gave their MCP client, or leave the scheme out. */
function readAddress(text: string): string | undefined {
  const isLocal = /^(localhost|127\.|\[::1\])/.test(text);
  const url = URL.parse(text.includes('://') ? text : `${isLocal ? 'http' : 'https'}://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || /%20/.test(url.host)) return undefined;
  return url.origin + url.pathname.replace(/(\/mcp)?\/*$/, '');
}

async function save(event: SubmitEvent): Promise<void> {
  event.preventDefault();
  const fields = (event.target as HTMLFormElement).elements as unknown as Record<'gateway' | 'token', HTMLInputElement>;
  const gateway = readAddress(fields.gateway.value.trim());
  fields.gateway.setCustomValidity(gateway ? '' : `Give an http or https address, such as ${DEFAULT_GATEWAY}.`);
  if (!gateway) return void fields.gateway.reportValidity();
  fields.gateway.value = gateway;
  await saveSettings({ gateway, token: fields.token.value.trim() });
  wakeWorker();
}

function advice({ link, settings }: State): unknown {
  if (!settings.gateway || link.state === 'connecting') return nothing;
  if (link.state === 'connected') {
    const isExposed = /^http:\/\/(?!localhost\b|127\.|\[::1\])/.test(settings.gateway);
    return isExposed
      ? html`<p class="fault">This address is not https, so others on the network can read the token and use this browser.</p>`
      : nothing;
  }
  if (link.code !== 'origin_refused') return html`<p class="fault" role="alert">${link.message}</p>`;
  const line = `"origins": ["${location.origin}"]`;
  return html`<div class="advice" role="alert">
    <p>The gateway does not know this extension yet. Add this to its <code>toolbay.json</code>, and the extension connects by itself.</p>
    <div class="row">
      <code>${line}</code>
      <button type="button" @click=${() => navigator.clipboard.writeText(line)}>Copy</button>
    </div>
  </div>`;
}

export function connectionForm(state: State): TemplateResult {
  const { link, settings } = state;
  const user = settings.gateway && link.state === 'connected' && link.user !== 'local' ? link.user : undefined;
  return html`<form class="card" aria-labelledby="gateway-title" @submit=${save}>
    <h2 id="gateway-title">Gateway</h2>
    <label for="gateway">Address</label>
    <input id="gateway" required maxlength="2000" spellcheck="false" .value=${settings.gateway || DEFAULT_GATEWAY}
      @input=${(event: Event) => (event.target as HTMLInputElement).setCustomValidity('')} />
    <label for="token">Token</label>
    <input id="token" type="password" autocomplete="off" pattern="\\s*[!-~]*\\s*" aria-describedby="token-help" .value=${settings.token} />
    <p id="token-help" class="muted">A gateway in local mode needs none. For any other, make one: <code class="command">${TOKEN_COMMAND}</code></p>
    <div class="actions">
      <button class="primary">Connect</button>
      ${settings.gateway ? html`<button type="button" @click=${() => saveSettings({ gateway: '', token: '' })}>Disconnect</button>` : nothing}
      ${connectionBadge(state, user)}
    </div>
    ${advice(state)}
  </form>`;
}
