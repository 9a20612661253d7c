import { html } from 'lit';
import { times, tryBothSides, x } from '../../test-support/both-sides.js';
import { stopClock } from '../../test-support/clock.js';
import { mount, until } from '../../test-support/harness.js';
import { AppFrame, type FrameListener } from './app-frame.js';
import { openAppServer } from './app-server.js';

/** Sends the host what the test gives it to `say`, and hands the test all else that it hears. */
const PUPPET = `<script>
  onmessage = ({ data }) => parent.postMessage(data.say ?? { heard: data }, '*');
  parent.postMessage({ jsonrpc: '2.0', method: 'ui/notifications/initialized' }, '*');
</script>`;

async function startApp(answer: FrameListener['onRequest'] = () => ({})) {
  const sandboxUrl = new URL(`data:text/html,${encodeURIComponent(PUPPET)}`);
  const frame = new AppFrame({ sandboxUrl, permissions: {} }, { onRequest: answer, onNotification() {} });
  await mount(html`${frame.element}`);
  await until(() => frame.isInitialized);
  const app = frame.element.contentWindow;
  /** Resolves to the refusal's words, if it is refused. */
  function ask(id: number, params = {}) {
    app.postMessage({ say: { jsonrpc: '2.0', id, method: 'ping', params } }, '*');
    return new Promise((resolve) => {
      addEventListener('message', ({ source, data: { heard } }) => {
        if (source === app && heard?.id === id) resolve(heard.error?.message);
      });
    });
  }
  return { frame, ask };
}

describe('an MCP App', () =>
  tryBothSides([
    [
      'its HTML',
      10_000_000,
      (n) => {
        const part = { mimeType: 'text/html;profile=mcp-app', text: x(n), _meta: { ui: {} } };
        const host = {
          store: { options: { gateway: location.origin } },
          readResource: async () => ({ contents: [part] }),
        };
        const tool = { server: 'gateway', definition: { _meta: { ui: { resourceUri: 'ui://a' } } } };
        return openAppServer(host, tool, (key, values) => `${key} ${values.count}`).then(
          () => undefined,
          ({ message }) => message,
        );
      },
      'appTooLarge 10000000',
    ],
    // `{"a":""}` is eight.
    ["a message's params", 4_000_000, async (n) => (await startApp()).ask(1, { a: x(n - 8) })],
    [
      'its open requests',
      16,
      async (n) => {
        const { ask } = await startApp((_method, { stays }) => (stays ? new Promise(() => {}) : {}));
        times(n - 1, (id) => ask(id, { stays: true }));
        return ask(n);
      },
    ],
    [
      'its time to save before it is closed',
      2000,
      async (n) => {
        const { frame, ask } = await startApp();
        const clock = stopClock();
        frame.close();
        await clock.goToMillisecond(n);
        const refusal = frame.element.isConnected ? await ask(1) : 'closed';
        await clock.advance(2000);
        return refusal;
      },
      'closed',
    ],
  ]));
