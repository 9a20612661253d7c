import type { Context } from 'hono';
import type { Principal } from '../auth/principal.js';
import type { View } from '../catalog/view.js';
import { WINDOW_HEADER } from '../config/client-window.js';
import { contextsOf } from '../http/contexts.js';
import { pinnedProfileOf } from '../http/pinned-profile.js';
import { finishAll } from '../kernel/bus.js';
import { GatewayError, quote } from '../kernel/errors.js';
import { isMessage, isRequest, objectAt, RPC_CODES } from '../protocol/messages.js';
import { LEGACY_VERSIONS, META, MODERN_VERSION } from '../protocol/revisions.js';
import { type Claim, claimOfGet, claimOfPost } from './claims.js';
import { Handover } from './handover.js';
import { clientIdOfSession, LegacyClients, SESSION_PARAMETER } from './legacy-clients.js';
import { Methods } from './methods.js';
import { ModernClients } from './modern-clients.js';
import { refuse } from './refusal.js';
import { asksForSearch } from './search-tools.js';
import type { Services } from './services.js';
import { refuseUnknownProfile } from './unknown-profile.js';

const MAX_BATCH = 100;

/** A problem document that is a JSON-RPC error too, so that scripts and MCP clients can both read it. */
function unreadable({ code, message }: GatewayError, rpcCode: number): GatewayError {
  return new GatewayError(code, message, { fields: { jsonrpc: '2.0', id: null, error: { code: rpcCode, message } } });
}

/** `/mcp`. It tells which kind of client a request is from, and hands it on. */
export class McpEndpoint {
  private readonly legacy: LegacyClients;
  private readonly modern: ModernClients;
  private readonly handover: Handover;

  constructor(private readonly services: Services) {
    const methods = new Methods(services);
    this.legacy = new LegacyClients(services, methods);
    this.modern = new ModernClients(services, methods);
    const holds = (claim: Claim, user: string): boolean => {
      if (claim.kind === 'task') return methods.tasks.has(user, claim.id);
      return claim.kind === 'parked call' ? this.modern.holds(claim.state, user) : this.legacy.holds(claim);
    };
    this.handover = new Handover(services.runtime, { holds, handle: (c, principal) => this.handle(c, principal) });
    services.servers.findRootsClient = (user) => this.legacy.sessions.findRootsClient(user);
  }

  handle(c: Context, principal: Principal): Promise<Response> {
    return c.req.method === 'POST' ? this.post(c, principal) : this.manageSession(c, principal);
  }

  /** Ends what would otherwise hold up the draining of calls. */
  stop(): void {
    this.modern.stop();
  }

  close(): Promise<void> {
    return finishAll([this.handover.drain(), this.legacy.sessions.close()]);
  }

  /** A session keeps the profile that it began with, whatever its later requests leave out. */
  private viewOf(c: Context, principal: Principal): View | Promise<View> {
    const id = c.req.header('mcp-session-id');
    const kept = id === undefined ? undefined : this.legacy.sessions.pinOf(id, principal.user);
    return kept instanceof Promise
      ? kept.then((pin) => this.pinnedView(c, principal, pin))
      : this.pinnedView(c, principal, kept);
  }

  private pinnedView(c: Context, principal: Principal, kept: string | undefined): View | Promise<View> {
    const pin = pinnedProfileOf(c) ?? kept;
    if (kept !== undefined && pin !== kept) {
      throw new GatewayError('conflict', `This session is pinned to the profile ${quote(kept)}. Initialize another.`);
    }
    const { catalog } = this.services;
    const view = catalog.view(principal, contextsOf(c), pin);
    return this.services.clients.areNeeded || c.req.header(WINDOW_HEADER) !== undefined
      ? this.clientView(c, view)
      : view;
  }

  private async clientView(c: Context, ofUser: View | Promise<View>): Promise<View> {
    const { clients } = this.services;
    const view = await ofUser;
    const { user } = view.caller;
    const windowId = c.req.header(WINDOW_HEADER);
    if (windowId !== undefined) {
      const client = clients.find(windowId, user);
      // Answering without the window would drop its folder and its rules. `toolbay stdio` opens it again, and retries.
      if (!client?.window) throw new GatewayError('unavailable', 'The window of this request is not open.');
      return clients.viewFor(client, view);
    }
    const sessionId = c.req.header('mcp-session-id') ?? c.req.query(SESSION_PARAMETER);
    const hasSession = sessionId !== undefined && (await this.legacy.sessions.belongsTo(sessionId, user));
    return clients.viewFor(
      hasSession ? clients.findOrAdd(clientIdOfSession(sessionId), user) : clients.sessionlessOf(user),
      view,
    );
  }

  private async post(c: Context, principal: Principal): Promise<Response> {
    const { guard, catalog } = this.services;
    let body: unknown;
    try {
      body = await guard.readBody(c, principal);
    } catch (error) {
      throw error instanceof GatewayError ? unreadable(error, RPC_CODES.parseError) : error;
    }
    const messages: unknown[] = Array.isArray(body) ? body : [body];
    if (messages.length === 0 || messages.length > MAX_BATCH || !messages.every(isMessage)) {
      const message = `The body must be a JSON-RPC 2.0 message, or a list of up to ${MAX_BATCH} of them.`;
      throw unreadable(new GatewayError('malformed', message), RPC_CODES.invalidRequest);
    }
    const [first] = messages;
    const claim = first && claimOfPost(c, first);
    const fromElsewhere = claim && (await this.handover.pass(c, principal, claim, body));
    if (fromElsewhere) return fromElsewhere;
    let view: View;
    try {
      view = await this.viewOf(c, principal);
    } catch (error) {
      if (!(error instanceof GatewayError) || error.code !== 'unknown_profile') throw error;
      return refuseUnknownProfile(first, error.message);
    }
    view.isSearching = asksForSearch(c);
    if (first?.method?.startsWith('resources/')) await catalog.recallLink(view, first.params?.uri);
    const version = c.req.header('mcp-protocol-version');
    const isModern = version === MODERN_VERSION || (first?.method && META.version in objectAt(first.params, '_meta'));
    if (first && isModern) {
      if (Array.isArray(body)) return refuse(400, RPC_CODES.invalidRequest, `MCP ${MODERN_VERSION} has no batches.`);
      return isRequest(first) ? this.modern.post(c, principal, view, first) : new Response(null, { status: 202 });
    }
    if (version !== undefined && !LEGACY_VERSIONS.includes(version) && first?.method !== 'initialize') {
      const data = { supported: [MODERN_VERSION, ...LEGACY_VERSIONS], requested: version };
      return refuse(
        400,
        RPC_CODES.unsupportedVersion,
        `Unsupported protocol version ${quote(version)}`,
        first?.id,
        data,
      );
    }
    return this.legacy.post(c, view, messages, Array.isArray(body));
  }

  private async manageSession(c: Context, principal: Principal): Promise<Response> {
    const { method } = c.req;
    const isStream = method === 'GET' && c.req.header('accept')?.includes('text/event-stream');
    if ((!isStream && method !== 'DELETE') || c.req.header('mcp-protocol-version') === MODERN_VERSION) {
      const message =
        'This is an MCP endpoint: give its address to an MCP client, which posts JSON-RPC messages to it.';
      throw new GatewayError('method_not_allowed', message, { headers: { allow: 'POST' } });
    }
    const claim = isStream ? claimOfGet(c) : undefined;
    const fromElsewhere = claim && (await this.handover.pass(c, principal, claim));
    if (fromElsewhere) return fromElsewhere;
    const view = await this.viewOf(c, principal);
    return isStream ? this.legacy.listen(c, principal, view) : this.legacy.end(c, view);
  }
}
