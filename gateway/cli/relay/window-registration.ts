import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { type ClientWindow, WINDOW_KEY_HEADER, WINDOW_PATH } from '../../config/client-window.js';
import { messagesOf } from './gateway-link.js';
import { errorOf } from './messages.js';

/** Registers this window with its gateway, again after a restart. Its servers' processes end when this process does. */
export class WindowRegistration {
  private current?: { origin: string; id: Promise<string | undefined> };

  constructor(
    private readonly window: ClientWindow,
    private readonly headers: Record<string, string>,
  ) {}

  /** The id for this window's requests. Undefined while the gateway is down; the caller then retries. */
  idAt({ origin }: URL, credential: string): Promise<string | undefined> {
    if (this.current?.origin === origin) return this.current.id;
    const forget = (): void => {
      if (this.current === opening) this.current = undefined;
    };
    const opening = { origin, id: this.open(origin, credential, forget) };
    this.current = opening;
    opening.id.then((id) => id ?? forget(), forget);
    return opening.id;
  }

  private async open(origin: string, credential: string, onClose: () => void): Promise<string | undefined> {
    const body = JSON.stringify(this.window);
    const headers = { ...this.headers, 'content-type': 'application/json', [WINDOW_KEY_HEADER]: credential };
    const sent = request(origin + WINDOW_PATH, { method: 'POST', headers, agent: false });
    sent.on('error', onClose).end(body);
    const [response] = (await once(sent, 'response').catch(() => [])) as [IncomingMessage?];
    if (!response) return undefined;
    const status = response.statusCode ?? 0;
    if (status !== 200) {
      const errorBody = await readText(response).catch(() => '');
      if (status === 503) return undefined;
      throw new Error(errorOf({ status, errorBody, messages: [] }).message);
    }
    const events = messagesOf(response);
    const first = await events.next().catch(() => undefined);
    // Nothing more is sent, so this ends when the connection does.
    events.next().then(onClose, onClose);
    return first?.value;
  }
}
