import { asText, isJsonObject, type JsonObject } from '../../../core/json.js';
import { LONGEST_LINE_MIB } from '../../kernel/line-reader.js';
import { stringifyJson } from '../../protocol/json.js';
import { idKey, objectAt, RPC_CODES, type RpcError } from '../../protocol/messages.js';
import { META } from '../../protocol/revisions.js';
import type { GatewayLink, Incoming } from './gateway-link.js';
import { errorOf, isAnswerTo, messagesIn } from './messages.js';
import { SessionTransport } from './session-transport.js';
import { StatelessTransport } from './stateless-transport.js';

/** Idempotent methods. */
const REPEATABLE = /^(initialize|ping|server\/discover|subscriptions\/listen|notifications\/initialized|.*\/list)$/;
const LOST =
  'The connection to the gateway was lost before its answer came. The request may have run, so it was not sent again.';

/** One line from the client that is being forwarded. */
interface PendingMessage {
  text: string;
  /** The line's message, or the first of a batch. */
  message: JsonObject;
  /** The ids of its requests that have no answer yet. */
  unanswered: unknown[];
  isStateless: boolean;
  isSent: boolean;
  abort: AbortController;
}

/** Carries a stdio client's messages to `/mcp` and back, as they were written. */
export class Relay {
  private readonly session: SessionTransport;
  private readonly stateless: StatelessTransport;
  private readonly inFlight = new Map<PendingMessage, Promise<void>>();
  private readonly byId = new Map<string, PendingMessage>();
  /** Whatever follows a handshake needs its session, so waits for it. */
  private handshake: Promise<void> = Promise.resolve();
  private lastWasStateless = false;

  constructor(
    private readonly link: GatewayLink,
    private readonly write: (text: string) => Promise<void>,
  ) {
    this.session = new SessionTransport(link, write);
    this.stateless = new StatelessTransport(link);
  }

  handleLine(text: string | null): void {
    const messages = text === null ? [] : messagesIn(text);
    const [message] = messages;
    if (text === null || !message) {
      const cause = text === null ? `is longer than ${LONGEST_LINE_MIB} MiB` : 'is not a JSON-RPC message';
      void this.fail([null], { code: RPC_CODES.parseError, message: `A line of input ${cause}.` });
      return;
    }
    const params = objectAt(message, 'params');
    const unanswered = messages
      .filter(({ method, id }) => method !== undefined && id !== undefined)
      .map(({ id }) => id);
    const isStateless = objectAt(params, '_meta')[META.version] !== undefined && message.method !== 'initialize';
    if (unanswered.length > 0) this.lastWasStateless = isStateless;

    // A client that times out on `server/discover` falls back to `initialize`. Codex restarts us at a late answer.
    if (message.method === 'initialize') {
      for (const sent of this.inFlight.keys()) if (sent.message.method === 'server/discover') sent.abort.abort();
    }

    let cancelled: PendingMessage | undefined;
    if (message.method === 'notifications/cancelled') {
      cancelled = this.byId.get(idKey(params.requestId));
      if (cancelled && cancelled.unanswered.length > 1) {
        // The rest of its batch is still wanted.
        cancelled.unanswered = cancelled.unanswered.filter((id) => idKey(id) !== idKey(params.requestId));
        cancelled = undefined;
      } else if (cancelled) cancelled.unanswered = [];
      // Under 2026-07-28 it is closing the request that cancels it.
      if (cancelled ? cancelled.isStateless || !cancelled.isSent : this.lastWasStateless) {
        cancelled?.abort.abort();
        return;
      }
    }

    const abort = new AbortController();
    const pending: PendingMessage = { text, message, unanswered, isStateless, isSent: false, abort };
    const keys = unanswered.map(idKey);
    for (const key of keys) this.byId.set(key, pending);
    const done = this.forward(pending, this.handshake).finally(() => {
      this.inFlight.delete(pending);
      for (const key of keys) if (this.byId.get(key) === pending) this.byId.delete(key);
      cancelled?.abort.abort();
    });
    this.inFlight.set(pending, done);
    if (message.method === 'initialize' || message.method === 'notifications/initialized') this.handshake = done;
  }

  /** Resolves when everything but subscriptions has had its answer. */
  async settled(): Promise<void> {
    await Promise.all(
      [...this.inFlight].map(([{ message }, done]) => message.method !== 'subscriptions/listen' && done),
    );
  }

  async close(): Promise<void> {
    for (const pending of this.inFlight.keys()) pending.abort.abort();
    await this.session.end();
  }

  private async forward(pending: PendingMessage, handshake: Promise<void>): Promise<void> {
    const { message, abort } = pending;
    let error: RpcError = { code: RPC_CODES.serverError, message: LOST };
    try {
      await handshake;
      const incoming = await this.post(pending);
      if (incoming.errorBody !== undefined) error = errorOf(incoming);
      for await (const text of incoming.messages) await this.deliver(pending, text, incoming);
      if (message.method === 'notifications/initialized') void this.session.listen();
    } catch (thrown) {
      // The system's errors have a code, and say less than `LOST` does.
      if (!(thrown as NodeJS.ErrnoException).code) error.message = (thrown as Error).message;
    }
    if (!abort.signal.aborted) await this.fail(pending.unanswered, error);
  }

  private post(pending: PendingMessage): Promise<Incoming> {
    const { text, message, isStateless, abort } = pending;
    const post = {
      body: text,
      signal: abort.signal,
      repeatable: !text.startsWith('[') && REPEATABLE.test(asText(message.method)),
      onSent: () => {
        pending.isSent = true;
      },
    };
    if (message.method === 'initialize') return this.link.send({ ...post, method: 'POST', headers: {} });
    if (!isStateless) return this.session.post(post);
    return message.method === 'subscriptions/listen'
      ? this.stateless.subscribe(message, post)
      : this.stateless.post(message, post);
  }

  private async deliver(pending: PendingMessage, text: string, incoming: Incoming): Promise<void> {
    const { message: request } = pending;
    const messages = messagesIn(text);
    if (messages.length === 0 || pending.abort.signal.aborted) return;
    for (const message of messages) {
      pending.unanswered = pending.unanswered.filter((id) => !isAnswerTo(message, id));
      if (!isAnswerTo(message, request.id) || !isJsonObject(message.result)) continue;
      if (request.method === 'initialize') this.session.begin(pending.text, message.result, incoming.sessionId);
      else if (!pending.isStateless) this.session.remember(request, pending.text);
      else if (request.method === 'tools/list') this.stateless.rememberHeaderParams(message.result);
    }
    await this.write(text);
  }

  private async fail(ids: unknown[], error: RpcError): Promise<void> {
    for (const id of ids) await this.write(stringifyJson({ jsonrpc: '2.0', id, error }));
  }
}
