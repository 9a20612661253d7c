import type { Context } from 'hono';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Principal } from '../auth/principal.js';
import { nameInClientInfo } from '../calls/client-name.js';
import type { View } from '../catalog/view.js';
import { onDisconnect } from '../http/disconnect.js';
import { findHeaderMismatch, findParamMismatch } from '../protocol/headers.js';
import { objectAt, type Request, RPC_CODES } from '../protocol/messages.js';
import { LOG_LEVELS, META, MODERN_VERSION } from '../protocol/revisions.js';
import { Exchange } from './exchange.js';
import { instructionsOf } from './instructions.js';
import { invalidParams, type Methods, MODERN_CAPABILITIES } from './methods.js';
import { ModernCall, PARKED_PREFIX } from './modern-call.js';
import { refuse } from './refusal.js';
import { FIND_TOOLS, innerCall } from './search-tools.js';
import type { Services } from './services.js';
import { Subscriptions } from './subscriptions.js';

const SUPPORTED = [MODERN_VERSION];

function checkEnvelope(c: Context, { id, method }: Request, params: JsonObject): Response | undefined {
  const meta = objectAt(params, '_meta');
  const requested = meta[META.version];
  if (typeof requested !== 'string')
    return refuse(400, RPC_CODES.invalidParams, `_meta must have "${META.version}".`, id);
  const { headers } = c.req.raw;
  const mismatch = findHeaderMismatch((name) => headers.get(name), method, params);
  if (requested !== MODERN_VERSION && headers.get('mcp-protocol-version') === requested) {
    return refuse(400, RPC_CODES.unsupportedVersion, 'Unsupported protocol version', id, {
      supported: SUPPORTED,
      requested,
    });
  }
  if (mismatch) return refuse(400, RPC_CODES.headerMismatch, mismatch, id);
  if (!isJsonObject(meta[META.capabilities]))
    return refuse(400, RPC_CODES.invalidParams, `_meta must have "${META.capabilities}".`, id);
  if (meta[META.logLevel] !== undefined && !LOG_LEVELS.includes(meta[META.logLevel])) {
    return refuse(400, RPC_CODES.invalidParams, `"${META.logLevel}" must be one of ${LOG_LEVELS.join(', ')}.`, id);
  }
  return undefined;
}

/** Serves clients of 2026-07-28, whose every request stands alone. */
export class ModernClients {
  private readonly parked = new Map<string, ModernCall>();
  private readonly subscriptions: Subscriptions;

  constructor(
    private readonly services: Services,
    private readonly methods: Methods,
  ) {
    this.subscriptions = new Subscriptions(services);
  }

  async post(c: Context, principal: Principal, view: View, request: Request): Promise<Response> {
    const { id, method } = request;
    const params = request.params ?? {};
    const refusal = checkEnvelope(c, request, params);
    if (refusal) return refusal;
    const meta = objectAt(params, '_meta');
    view.connectedClient?.introduce(nameInClientInfo(meta[META.clientInfo]), objectAt(meta, META.capabilities));
    if (method === 'subscriptions/listen') return this.subscriptions.open(c, principal, view, request);
    const called = innerCall(view, params);
    if (
      method === 'tools/call' &&
      typeof called.name === 'string' &&
      !(view.isSearching && params.name === FIND_TOOLS)
    ) {
      const { name } = called;
      const tool = (view.findTool(name) ?? (await view.lookUp(() => view.findTool(name))))?.item;
      const { headers } = c.req.raw;
      // No list tells a client of `call_tool` which headers to send, but those that it does send must agree.
      const due =
        called === params ? tool?.headerParams : tool?.headerParams.filter(({ header }) => headers.has(header));
      const mismatch = due && findParamMismatch((header) => headers.get(header), called, due);
      if (mismatch) return refuse(400, RPC_CODES.headerMismatch, mismatch, id);
    }

    const exchange = new Exchange(c, this.services);
    const { requestState } = params;
    const isResuming = typeof requestState === 'string' && requestState.startsWith(PARKED_PREFIX);
    let call = new ModernCall(
      view.caller,
      request,
      exchange,
      this.parked,
      this.services.runtime.config.limits.callsInFlight,
      view.connectedClient?.window,
    );
    if (isResuming) call = await this.resume(view, call, requestState, exchange);
    else if (method === 'server/discover') {
      const instructions = await instructionsOf(view, meta[META.clientInfo]);
      call.finish({ result: { supportedVersions: SUPPORTED, capabilities: MODERN_CAPABILITIES, instructions } });
    } else void this.methods.answer(view, method, params, call).then((answer) => call.finish(answer));
    onDisconnect(c, () => call.disconnected(exchange));
    return exchange.response;
  }

  holds(state: string, user: string): boolean {
    return this.parked.get(state)?.caller.user === user;
  }

  /** Nobody can come back for a parked call once the gateway is closing. */
  stop(): void {
    for (const call of this.parked.values()) call.abort();
    this.subscriptions.close();
  }

  /** Resolves to the call that now answers on the exchange: the parked one, or `retry` itself with a refusal. */
  private async resume(view: View, retry: ModernCall, state: string, exchange: Exchange): Promise<ModernCall> {
    const { method, params } = retry.request;
    const { name } = innerCall(view, params ?? {});
    const isSameCall = ({ caller, request }: ModernCall): boolean =>
      caller.user === view.caller.user &&
      request.method === method &&
      innerCall(view, request.params ?? {}).name === name &&
      request.params?.uri === params?.uri;
    const find = (): ModernCall | undefined => [this.parked.get(state)].find((call) => call && isSameCall(call));
    try {
      if (find()) await this.methods.allowAgain(view, method, params ?? {});
    } catch (error) {
      find()?.abort();
      retry.finish(this.methods.explain(method, error));
      return retry;
    }
    const call = find();
    if (call) call.resume(retry.request, exchange);
    else retry.finish(invalidParams('The requestState is unknown or has expired. Make the request again without it.'));
    return call ?? retry;
  }
}
