import { asText, isJsonObject, type JsonObject } from '../../../core/json.js';
import { findHeaderParams, type HeaderParam, mirrorHeaders } from '../../protocol/headers.js';
import { stringifyJson } from '../../protocol/json.js';
import { objectAt, RPC_CODES, toNotification } from '../../protocol/messages.js';
import { LIST_KINDS, listChangedMethod, META } from '../../protocol/revisions.js';
import { backOff, type GatewayLink, type Incoming } from './gateway-link.js';
import { errorOf, isAnswerTo, messagesIn, resultOf } from './messages.js';
import type { Post } from './session-transport.js';

/** The HTTP side of a client of 2026-07-28: headers that mirror each request, and lasting subscriptions. */
export class StatelessTransport {
  private readonly headerParams = new Map<unknown, HeaderParam[]>();

  constructor(private readonly link: GatewayLink) {}

  /** Notes which arguments of the listed tools travel in headers too. */
  rememberHeaderParams({ tools }: JsonObject): void {
    for (const tool of Array.isArray(tools) ? tools.filter(isJsonObject) : []) {
      const found = findHeaderParams(tool.inputSchema);
      if (found.length > 0) this.headerParams.set(tool.name, found);
      else this.headerParams.delete(tool.name);
    }
  }

  async post(request: JsonObject, post: Post): Promise<Incoming> {
    const incoming = await this.send(request, post);
    const isMismatch = incoming.status === 400 && errorOf(incoming).code === RPC_CODES.headerMismatch;
    if (request.method !== 'tools/call' || !isMismatch) return incoming;
    // The client called a tool that it had not listed here, or whose schema has changed. Nothing ran.
    await this.listTools(request, post.signal);
    return this.send(request, post);
  }

  /** To the client a subscription lasts as long as this process, so one that the gateway ends is opened again. */
  async subscribe(request: JsonObject, post: Post): Promise<Incoming> {
    const first = await this.send(request, post);
    return first.errorBody === undefined ? { ...first, messages: this.keepSubscribed(request, post, first) } : first;
  }

  private async *keepSubscribed(request: JsonObject, post: Post, first: Incoming): AsyncGenerator<string> {
    let acknowledged = false;
    for (let failures = 0, incoming: Incoming | undefined = first; ; failures++) {
      const openedAt = Date.now();
      try {
        incoming ??= await this.send(request, { ...post, passive: true });
        if (incoming.errorBody !== undefined && incoming.status !== 429) {
          return yield stringifyJson({ jsonrpc: '2.0', id: request.id, error: errorOf(incoming) });
        }
        for await (const text of incoming.messages) {
          const [message = {}] = messagesIn(text);
          if (isAnswerTo(message, request.id)) {
            if (message.error || !acknowledged) return yield text;
          } else if (message.method !== 'notifications/subscriptions/acknowledged') yield text;
          else {
            yield* acknowledged ? missedChanges(request, message) : [text];
            acknowledged = true;
          }
        }
      } catch {
        // The gateway is down, or the client has cancelled, which ends the wait below.
      }
      incoming = undefined;
      if (Date.now() - openedAt > 1000) failures = 0;
      await backOff(failures, post.signal);
    }
  }

  private send(request: JsonObject, post: Post): Promise<Incoming> {
    const params = objectAt(request, 'params');
    const headerParams = request.method === 'tools/call' ? this.headerParams.get(params.name) : undefined;
    const headers = mirrorHeaders(asText(request.method), params, headerParams);
    return this.link.send({ ...post, method: 'POST', headers });
  }

  private async listTools(call: JsonObject, signal: AbortSignal): Promise<void> {
    const { progressToken: _, ..._meta } = objectAt(objectAt(call, 'params'), '_meta');
    const cursors = new Set<unknown>();
    for (let cursor: unknown; !cursors.has(cursor); ) {
      cursors.add(cursor);
      const request = { jsonrpc: '2.0', id: 0, method: 'tools/list', params: { cursor, _meta } };
      const incoming = await this.send(request, { body: stringifyJson(request), signal, repeatable: true });
      const result = await resultOf(incoming, request.id);
      this.rememberHeaderParams(result ?? {});
      cursor = result?.nextCursor ?? undefined;
    }
  }
}

/** Any list may have changed while there was no stream to say so. */
function missedChanges({ id }: JsonObject, acknowledgement: JsonObject): string[] {
  const agreed = objectAt(objectAt(acknowledgement, 'params'), 'notifications');
  const params = { _meta: { [META.subscriptionId]: id } };
  const kinds = LIST_KINDS.filter((kind) => agreed[`${kind}ListChanged`]);
  return kinds.map((kind) => stringifyJson(toNotification(listChangedMethod(kind), params)));
}
