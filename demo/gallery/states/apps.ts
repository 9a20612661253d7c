import { GATEWAY, type Section, type State } from '../section.js';

const MARKUP = '<mcp-app></mcp-app>';
const URI = 'ui://greenhouse/watering.html';
const TOOL = {
  name: 'greenhouse__watering',
  server: 'gateway',
  definition: { name: 'greenhouse__watering', title: 'Watering', _meta: { ui: { resourceUri: URI } } },
};

/** An app with no SDK: the handshake, the theme, its size and one message. */
const APP = `<!doctype html><html lang="en"><title>Watering</title>
<style>
  body { margin: 0; padding: 14px; color: var(--color-text-primary); font: 14px var(--font-sans); }
  meter { display: block; width: 100%; margin: 6px 0 12px; }
</style>
<label>Soil moisture <meter low="0.3" optimum="0.6"></meter></label><button>Ask what to do</button>
<script>
  const send = (message) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
  const { style } = document.documentElement;
  addEventListener('message', ({ data: { id, result, params } }) => {
    const { theme, styles } = result?.hostContext ?? params ?? {};
    if (theme) style.colorScheme = theme;
    for (const entry of Object.entries(styles?.variables ?? {})) style.setProperty(...entry);
    if (params?.structuredContent) document.querySelector('meter').value = params.structuredContent.moisture;
    if (id === 1) send({ method: 'ui/notifications/initialized' });
    send({ method: 'ui/notifications/size-changed', params: { height: document.body.offsetHeight } });
  });
  const content = [{ type: 'text', text: 'The soil is at 22%. How much should I water the ferns?' }];
  document.querySelector('button').onclick = () => send({ id: 2, method: 'ui/message', params: { role: 'user', content } });
  send({ id: 1, method: 'ui/initialize', params: { appCapabilities: { availableDisplayModes: ['inline', 'fullscreen'] } } });
</script>`;

/** A host with no server behind it. Only the sandbox comes from the gateway. */
function fake(title: string, read: () => Promise<object>): State {
  const store = { options: { gateway: `${GATEWAY}/` } };
  const host = { store, readResource: async () => ({ contents: [await read()] }) };
  const result = { content: [], structuredContent: { moisture: 0.22 } };
  return { title, markup: MARKUP, setup: (element) => Object.assign(element, { host, tool: TOOL, result }) };
}

const resource = (ui: object) => async () => ({ mimeType: 'text/html;profile=mcp-app', text: APP, _meta: { ui } });

export const APP_SECTIONS: Section[] = [
  {
    title: '<mcp-app>',
    summary: 'A tool’s own interface, in a sandboxed frame.',
    states: [
      fake('An app', resource({})),
      fake('One that uses the network', resource({ csp: { connectDomains: ['https://weather.example'] } })),
      fake('Loading', () => new Promise(() => {})),
      fake('Its server is down', () => Promise.reject(new Error('The server refused the connection.'))),
    ],
  },
];
