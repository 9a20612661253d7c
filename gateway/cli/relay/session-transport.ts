import type { JsonObject } from '../../../core/json.js';
import { objectAt } from '../../protocol/messages.js';
import { LIST_KINDS, listChangedMethod } from '../../protocol/revisions.js';
import { backOff, type GatewayLink, type Incoming, type Outgoing } from './gateway-link.js';
import { errorOf, messagesIn, resultOf } from './messages.js';

const INITIALIZED = '{"jsonrpc":"2.0","method":"notifications/initialized"}';
const CLOSE_TIMEOUT_MS = 1000;

export type Post = Omit<Outgoing, 'method' | 'headers'>;

/** The HTTP side of a client from before 2026-07-28: its session and its stream of notifications. */
export class SessionTransport {
  private id?: string;
  private handshake?: { text: string; result: JsonObject };
  /** Requests that set something in the session, to be made again in a new one. */
  private readonly settings = new Map<string, string>();
  private renewal?: Promise<void>;
  private listening?: AbortController;

  constructor(
    private readonly link: GatewayLink,
    private readonly write: (text: string) => Promise<void>,
  ) {}

  begin(text: string, result: JsonObject, id: string | undefined): void {
    this.handshake = { text, result };
    this.id = id;
    this.settings.clear();
  }

  remember(request: JsonObject, text: string): void {
    const subscription = `uri ${objectAt(request, 'params').uri}`;
    if (request.method === 'logging/setLevel') this.settings.set('level', text);
    else if (request.method === 'resources/subscribe') this.settings.set(subscription, text);
    else if (request.method === 'resources/unsubscribe') this.settings.delete(subscription);
  }

  /** A 404 means that the session was gone and nothing ran, so the message goes again in a new one. */
  async post(post: Post): Promise<Incoming> {
    await this.renewal?.catch(() => {});
    const { id } = this;
    const incoming = await this.send(post);
    if (incoming.status !== 404 || id === undefined) return incoming;
    await this.renew(id);
    return this.send(post);
  }

  /** Keeps the stream open until the session ends. */
  async listen(): Promise<void> {
    this.listening?.abort();
    this.listening = new AbortController();
    const { signal } = this.listening;
    for (let failures = 0, missed = false; !signal.aborted; failures++, missed = true) {
      try {
        const { id } = this;
        const incoming = await this.sendInBackground('GET', signal);
        if (incoming.status === 405) return;
        if (incoming.status === 404 && id !== undefined) await this.renew(id);
        if (incoming.errorBody === undefined) {
          const openedAt = Date.now();
          if (missed) await this.notifyListsChanged();
          for await (const text of incoming.messages) if (messagesIn(text).length > 0) await this.write(text);
          if (Date.now() - openedAt > 1000) failures = 0;
        }
      } catch {
        // The gateway is down. The client gets an error if it sends a request meanwhile.
      }
      await backOff(failures, signal).catch(() => {});
    }
  }

  async end(): Promise<void> {
    this.listening?.abort();
    if (this.id === undefined) return;
    // If this fails, the session expires by itself.
    await this.sendInBackground('DELETE', AbortSignal.timeout(CLOSE_TIMEOUT_MS)).catch(() => {});
  }

  private get headers(): Record<string, string> {
    const version = this.handshake?.result.protocolVersion;
    return {
      ...(this.id && { 'mcp-session-id': this.id }),
      ...(typeof version === 'string' && { 'mcp-protocol-version': version }),
    };
  }

  private send(post: Post, headers = this.headers): Promise<Incoming> {
    return this.link.send({ ...post, method: 'POST', headers });
  }

  private sendInBackground(method: 'GET' | 'DELETE', signal: AbortSignal): Promise<Incoming> {
    return this.link.send({ method, headers: this.headers, signal, repeatable: true, passive: true });
  }

  /** Any list may have changed while there was no stream to say so. */
  private async notifyListsChanged(): Promise<void> {
    const capabilities = objectAt(this.handshake?.result, 'capabilities');
    for (const kind of LIST_KINDS) {
      if (objectAt(capabilities, kind).listChanged)
        await this.write(JSON.stringify({ jsonrpc: '2.0', method: listChangedMethod(kind) }));
    }
  }

  private async renew(lostId: string): Promise<void> {
    if (this.id === lostId) {
      this.renewal ??= this.repeatHandshake().finally(() => {
        this.renewal = undefined;
      });
    }
    await this.renewal;
  }

  private async repeatHandshake(): Promise<void> {
    const post = { signal: AbortSignal.timeout(60_000), repeatable: true };
    const body = this.handshake?.text ?? '';
    const incoming = await this.send({ ...post, body }, {});
    if (!(await resultOf(incoming, messagesIn(body)[0]?.id))) throw new Error(errorOf(incoming).message);
    this.id = incoming.sessionId;
    for (const text of [INITIALIZED, ...this.settings.values()])
      await resultOf(await this.send({ ...post, body: text }), null);
  }
}
