import type { Context } from 'hono';
import type { JsonObject } from '../../core/json.js';
import type { Principal } from '../auth/principal.js';
import { nameInClientInfo } from '../calls/client-name.js';
import type { View } from '../catalog/view.js';
import { IMPLEMENTATION } from '../kernel/version.js';
import { stringifyJson } from '../protocol/json.js';
import { errorReply, isRequest, type Message, objectAt, type Request, RPC_CODES } from '../protocol/messages.js';
import { LEGACY_VERSIONS, type ListKind, LOG_LEVELS, NEWEST_LEGACY_VERSION } from '../protocol/revisions.js';
import type { SessionState } from '../store/store.js';
import { type Answer, type Encoded, encode, serialise } from './answers.js';
import { ClientSession } from './client-session.js';
import { Exchange, jsonResponse, type Outlet } from './exchange.js';
import { instructionsOf } from './instructions.js';
import { invalidParams, LEGACY_CAPABILITIES, type Methods } from './methods.js';
import { refuse } from './refusal.js';
import { ResumableStreams } from './resumable-streams.js';
import type { Services } from './services.js';
import { Sessions } from './sessions.js';
import { SESSION_MESSAGE } from './topics.js';

/** In the URL that the HTTP+SSE transport posts to. It is no credential: only its own user can use a session. */
export const SESSION_PARAMETER = 'sessionId';
export const clientIdOfSession = (id: string): string => `session:${id}`;
const MAX_CAPABILITIES_LENGTH = 16_000;
const MAX_URI_LENGTH = 8000;
const BATCH_IS_FULL = 'The request ran, but its answer does not fit beside the rest of its batch (limits.resultBytes).';
const UNGREETED: SessionState = { version: '2025-03-26', capabilities: {}, subscriptions: [] };

function accepted(): Response {
  return new Response(null, { status: 202 });
}

function sessionNotFound(): Response {
  return refuse(404, RPC_CODES.sessionNotFound, 'Session not found. Initialize again.');
}

function stateFrom(params: JsonObject | undefined): SessionState {
  const version = LEGACY_VERSIONS.find((known) => known === params?.protocolVersion) ?? NEWEST_LEGACY_VERSION;
  const declared = objectAt(params, 'capabilities');
  const { roots, sampling, elicitation } = declared;
  const isSmall = stringifyJson(declared).length <= MAX_CAPABILITIES_LENGTH;
  const capabilities = isSmall
    ? declared
    : { roots: roots && {}, sampling: sampling && {}, elicitation: elicitation && {} };
  return { version, capabilities, clientName: nameInClientInfo(params?.clientInfo), subscriptions: [] };
}

async function greet(
  view: View,
  { version, clientName, capabilities }: SessionState,
  clientInfo: unknown,
): Promise<Answer> {
  view.connectedClient?.introduce(clientName, capabilities);
  const instructions = await instructionsOf(view, clientInfo);
  return {
    result: { protocolVersion: version, capabilities: LEGACY_CAPABILITIES, serverInfo: IMPLEMENTATION, instructions },
  };
}

/** Serves clients of the revisions that open with `initialize`, over Streamable HTTP or the older HTTP+SSE. */
export class LegacyClients {
  readonly sessions: Sessions;
  private readonly resumable: ResumableStreams;

  constructor(
    private readonly services: Services,
    private readonly methods: Methods,
  ) {
    this.sessions = new Sessions(services.runtime, (id) => services.clients.remove(clientIdOfSession(id)));
    this.resumable = new ResumableStreams(services.runtime);
  }

  async post(c: Context, view: View, messages: readonly Message[], isBatch: boolean): Promise<Response> {
    const id = c.req.header('mcp-session-id');
    const oldId = id === undefined ? c.req.query(SESSION_PARAMETER) : undefined;
    const [first] = messages;
    if (oldId === undefined && first?.method === 'initialize' && isRequest(first)) {
      if (messages.length > 1) return refuse(400, RPC_CODES.invalidRequest, 'initialize cannot be part of a batch.');
      const state = stateFrom(first.params);
      // The session comes second, so that the client is not told of changes that its handshake has waited for.
      const greeting = await greet(view, state, first.params?.clientInfo);
      const created = await this.sessions.create(view, state);
      return jsonResponse(serialise(first.id, greeting), 200, { 'mcp-session-id': created.id });
    }
    const named = id ?? oldId;
    // A script may skip the handshake. It gets a session that lasts for this request.
    const session =
      named === undefined ? new ClientSession('', view, UNGREETED) : await this.sessions.find(named, view);
    // An HTTP+SSE session whose stream is nowhere has lost its replica.
    if (!session || (oldId !== undefined && !session.isListening)) return sessionNotFound();

    for (const message of messages) if (!isRequest(message)) await this.take(session, message);
    const requests = messages.filter(isRequest);
    if (oldId !== undefined) {
      for (const request of requests)
        void this.run(session, view, request, session).then((done) => done && session.send(done.text.toString()));
      return accepted();
    }
    if (requests.length === 0) {
      if (named === undefined) session.close();
      return accepted();
    }
    // Earlier clients take the empty event that makes a stream resumable for a broken message.
    const canResume = session.state.version === NEWEST_LEGACY_VERSION;
    const exchange = new Exchange(
      c,
      this.services,
      canResume ? (stream) => this.resumable.track(session.id, stream) : undefined,
    );
    void this.answerAll(session, view, requests, exchange, isBatch).then(() => named === undefined && session.close());
    return exchange.response;
  }

  /** The standing stream. Without a session id it is the first step of the HTTP+SSE transport. */
  async listen(c: Context, principal: Principal, view: View): Promise<Response> {
    const id = c.req.header('mcp-session-id');
    const known = id === undefined ? undefined : await this.sessions.find(id, view);
    if (id !== undefined && !known) return sessionNotFound();
    const lastEventId = c.req.header('last-event-id');
    if (known && lastEventId) {
      const rest = this.resumable.resume(known.id, lastEventId, () => this.services.streams.openForCall(c));
      // 204 tells a reader of events to stop trying.
      return rest?.toResponse() ?? new Response(null, { status: 204 });
    }
    const stream = this.services.streams.openStanding(c, principal);
    if (known) {
      await this.sessions.attach(known, stream);
      this.offerRoots(known);
      return stream.toResponse();
    }
    const { runtime } = this.services;
    const session = await this.sessions.create(view, UNGREETED).catch((error: unknown) => {
      stream.close();
      throw error;
    });
    // Results travel on this stream too.
    stream.maxBacklogBytes = 2 * runtime.config.limits.resultBytes;
    stream.onClose(() => runtime.inBackground('Ending an MCP session', this.sessions.end(session.id)));
    // Only a query, which the client resolves against the URL that it used: that is right behind any proxy.
    const query = new URL(c.req.url).searchParams;
    query.set(SESSION_PARAMETER, session.id);
    stream.send('endpoint', `?${query}`);
    session.attach(stream);
    return stream.toResponse();
  }

  holds({ sessionId, lastEventId }: { sessionId: string; lastEventId?: string }): boolean {
    return lastEventId === undefined
      ? this.sessions.isListening(sessionId)
      : this.resumable.holds(sessionId, lastEventId);
  }

  async end(c: Context, view: View): Promise<Response> {
    const id = c.req.header('mcp-session-id');
    if (id === undefined) return refuse(405, RPC_CODES.serverError, 'DELETE needs an Mcp-Session-Id header.');
    if (!(await this.sessions.find(id, view))) return sessionNotFound();
    await this.sessions.end(id);
    return new Response(null, { status: 200 });
  }

  private async answerAll(
    session: ClientSession,
    view: View,
    requests: Request[],
    exchange: Exchange,
    isBatch: boolean,
  ): Promise<void> {
    const [only] = requests;
    if (only && !isBatch) {
      const done = await this.run(session, view, only, exchange);
      if (!done) exchange.abandon();
      // Any other status would make a legacy client think that its transport or session had failed.
      else exchange.finish(done.text, done.answer.status === 429 ? 429 : 200, done.answer.headers);
      return;
    }
    // A batch's answers become one string, and a string cannot be as long as all of them might.
    let room = this.services.runtime.config.limits.resultBytes;
    const answerOne = async (request: Request): Promise<string[]> => {
      const done = await this.run(session, view, request, exchange);
      if (!done) return [];
      if (done.text.length > room) return [serialise(request.id, errorReply(RPC_CODES.serverError, BATCH_IS_FULL))];
      room -= done.text.length;
      return [done.text.toString()];
    };
    const texts = (await Promise.all(requests.map(answerOne))).flat();
    if (texts.length > 0) exchange.finishBatch(texts);
    else exchange.abandon();
  }

  /** Resolves to nothing for a request that the client cancelled. Never rejects. */
  private async run(
    session: ClientSession,
    view: View,
    request: Request,
    outlet: Outlet,
  ): Promise<{ answer: Answer; text: Encoded } | undefined> {
    const { id, method } = request;
    const params = request.params ?? {};
    const context = session.beginCall(request, view.caller, outlet);
    const own = method === 'tools/call' ? undefined : this.answerOwn(session, view, method, params);
    const answer = await (own?.catch((error: unknown) => this.methods.explain(method, error)) ??
      this.methods.answer(view, method, params, context));
    return session.endCall(request, context) ? { answer, text: encode(id, answer) } : undefined;
  }

  /** The methods that only legacy clients have. */
  private answerOwn(
    session: ClientSession,
    view: View,
    method: string,
    params: JsonObject,
  ): Promise<Answer> | undefined {
    if (method.endsWith('/list')) session.missed.delete(method.split('/')[0] as ListKind);
    switch (method) {
      case 'ping':
        return Promise.resolve({ result: {} });
      case 'initialize':
        return this.sessions
          .update(session, stateFrom(params))
          .then(() => greet(view, session.state, params.clientInfo));
      case 'logging/setLevel':
        if (!LOG_LEVELS.includes(params.level))
          return Promise.resolve(invalidParams(`"level" must be one of ${LOG_LEVELS.join(', ')}.`));
        return this.sessions.update(session, { logLevel: params.level as string }).then(() => ({ result: {} }));
      case 'resources/subscribe':
      case 'resources/unsubscribe':
        return this.changeSubscription(session, params.uri, method === 'resources/subscribe');
      default:
        return undefined;
    }
  }

  private async changeSubscription(session: ClientSession, uri: unknown, isWanted: boolean): Promise<Answer> {
    if (typeof uri !== 'string' || uri.length > MAX_URI_LENGTH)
      return invalidParams(`"uri" must be text of at most ${MAX_URI_LENGTH} characters.`);
    if (!isWanted) session.feed.unsubscribe(uri);
    const reply = isWanted ? await session.feed.subscribe(uri) : { result: {} };
    await this.sessions.update(session, { subscriptions: session.feed.uris });
    return reply;
  }

  private async take(session: ClientSession, message: Message): Promise<void> {
    const { method } = message;
    if (method === 'notifications/roots/list_changed' || method === 'notifications/initialized')
      this.offerRoots(session);
    else if ((method === undefined || method === 'notifications/cancelled') && !session.accept(message)) {
      await this.services.runtime.bus.publish(SESSION_MESSAGE, { id: session.id, message });
    }
  }

  /** Servers that the user or the client has to itself may have asked for roots when no client was there to answer. */
  private offerRoots(session: ClientSession): void {
    const { caller, inventory } = session.view;
    const isUsersOnly = this.sessions.findRootsClient(caller.user)?.identity === session;
    if (!isUsersOnly && !session.findRootsClient()) return;
    for (const source of inventory.sources) {
      const isClientsOwn =
        inventory.parent?.sources.includes(source) === false && session.view.connectedClient !== undefined;
      if (isUsersOnly || isClientsOwn) source.rootsChanged?.(caller.user);
    }
  }
}
