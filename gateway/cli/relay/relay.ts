import { asText, isJsonObject, type JsonObject } from '../../../core/json.js';
import { LONGEST_LINE_MIB } from '../../kernel/line-reader.js';
import { stringifyJson } from '../../protocol/json.js';
import { idKey, objectAt, RPC_CODES, type RpcError } from '../../protocol/messages.js';
import { META } from '../../protocol/revisions.js';
import type { GatewayLink, Incoming } from './gateway-link.js';
import { errorOf, isAnswerTo, messagesIn } from './reading.js';
import { Session } from './session.js';
import { Stateless } from './stateless.js';

/** Methods that change nothing, or the same each time. */
const REPEATABLE = /^(initialize|ping|server\/discover|subscriptions\/listen|notifications\/initialized|.*\/list)$/;
const LOST =
  'The connection to the gateway was lost before its answer came. The request may have run, so it was not sent again.';

/** One line from the client, on its way. */
interface Flight {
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
  private readonly session: Session;
  private readonly stateless: Stateless;
  private readonly flights = new Map<Flight, Promise<void>>();
  private readonly byId = new Map<string, Flight>();
  /** Whatever follows a handshake needs its session, so waits for it. */
  private handshake: Promise<void> = Promise.resolve();
  private lastWasStateless = false;

  constructor(
    private readonly link: GatewayLink,
    private readonly write: (text: string) => Promise<void>,
  ) {
    this.session = new Session(link, write);
    this.stateless = new Stateless(link);
  }

  accept(text: string | null): void {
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

    // A client that tires of waiting for `server/discover` falls back to `initialize`. Codex restarts us at a late answer.
    if (message.method === 'initialize') {
      for (const { message: sent, abort } of this.flights.keys()) if (sent.method === 'server/discover') abort.abort();
    }

    let cancelled: Flight | undefined;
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

    const flight: Flight = { text, message, unanswered, isStateless, isSent: false, abort: new AbortController() };
    const keys = unanswered.map(idKey);
    for (const key of keys) this.byId.set(key, flight);
    const landed = this.fly(flight, this.handshake).finally(() => {
      this.flights.delete(flight);
      for (const key of keys) if (this.byId.get(key) === flight) this.byId.delete(key);
      cancelled?.abort.abort();
    });
    this.flights.set(flight, landed);
    if (message.method === 'initialize' || message.method === 'notifications/initialized') this.handshake = landed;
  }

  /** Resolves when everything but subscriptions has had its answer. */
  async settled(): Promise<void> {
    await Promise.all(
      [...this.flights].map(([{ message }, landed]) => message.method !== 'subscriptions/listen' && landed),
    );
  }

  async close(): Promise<void> {
    for (const flight of this.flights.keys()) flight.abort.abort();
    await this.session.end();
  }

  private async fly(flight: Flight, handshake: Promise<void>): Promise<void> {
    const { message, abort } = flight;
    let error: RpcError = { code: RPC_CODES.serverError, message: LOST };
    try {
      await handshake;
      const incoming = await this.post(flight);
      if (incoming.refusal !== undefined) error = errorOf(incoming);
      for await (const text of incoming.messages) await this.deliver(flight, text, incoming);
      if (message.method === 'notifications/initialized') void this.session.listen();
    } catch (thrown) {
      // The system's errors have a code, and say less than `LOST` does.
      if (!(thrown as NodeJS.ErrnoException).code) error.message = (thrown as Error).message;
    }
    if (!abort.signal.aborted) await this.fail(flight.unanswered, error);
  }

  private post(flight: Flight): Promise<Incoming> {
    const { text, message, isStateless, abort } = flight;
    const post = {
      body: text,
      signal: abort.signal,
      repeatable: !text.startsWith('[') && REPEATABLE.test(asText(message.method)),
      onSent: () => {
        flight.isSent = true;
      },
    };
    if (message.method === 'initialize') return this.link.send({ ...post, method: 'POST', headers: {} });
    if (!isStateless) return this.session.post(post);
    return message.method === 'subscriptions/listen'
      ? this.stateless.subscribe(message, post)
      : this.stateless.post(message, post);
  }

  private async deliver(flight: Flight, text: string, incoming: Incoming): Promise<void> {
    const { message: request } = flight;
    const messages = messagesIn(text);
    if (messages.length === 0 || flight.abort.signal.aborted) return;
    for (const message of messages) {
      flight.unanswered = flight.unanswered.filter((id) => !isAnswerTo(message, id));
      if (!isAnswerTo(message, request.id) || !isJsonObject(message.result)) continue;
      if (request.method === 'initialize') this.session.begin(flight.text, message.result, incoming.sessionId);
      else if (!flight.isStateless) this.session.remember(request, flight.text);
      else if (request.method === 'tools/list') this.stateless.learn(message.result);
    }
    await this.write(text);
  }

  private async fail(ids: unknown[], error: RpcError): Promise<void> {
    for (const id of ids) await this.write(stringifyJson({ jsonrpc: '2.0', id, error }));
  }
}
