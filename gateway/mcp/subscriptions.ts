import type { Context } from 'hono';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Principal } from '../auth/principal.js';
import type { View } from '../catalog/view.js';
import { settlesWithin } from '../kernel/timing.js';
import { stringifyJson } from '../protocol/json.js';
import { objectAt, type Request, RPC_CODES, toNotification } from '../protocol/messages.js';
import { LIST_KINDS, listChangedMethod, META } from '../protocol/revisions.js';
import { modernise, serialise } from './answers.js';
import { ChangeFeed, MAX_SUBSCRIPTIONS } from './change-feed.js';
import { refuse } from './refusal.js';
import type { Services } from './services.js';

/** Modern clients' `subscriptions/listen` streams. */
export class Subscriptions {
  private readonly farewells = new Set<() => void>();

  constructor(private readonly services: Services) {}

  async open(c: Context, principal: Principal, view: View, { id, method, params }: Request): Promise<Response> {
    const filter = params?.notifications;
    const uris: unknown = (isJsonObject(filter) && filter.resourceSubscriptions) || [];
    const isValid =
      Array.isArray(uris) && uris.length <= MAX_SUBSCRIPTIONS && uris.every((uri) => typeof uri === 'string');
    if (!isJsonObject(filter) || !isValid) {
      const message = `"notifications" must be a filter, with at most ${MAX_SUBSCRIPTIONS} URIs.`;
      return refuse(400, RPC_CODES.invalidParams, message, id);
    }
    const kinds = LIST_KINDS.filter((kind) => filter[`${kind}ListChanged`] === true);
    const stream = this.services.streams.openStanding(c, principal);
    const tagged = (name: string, fields: JsonObject): string =>
      stringifyJson(
        toNotification(name, { ...fields, _meta: { ...objectAt(fields, '_meta'), [META.subscriptionId]: id } }),
      );

    // Nothing may come before the acknowledgement, and that waits until servers have taken the subscriptions.
    let early: Set<string> | undefined = new Set();
    const send = (text: string): void => void (early?.add(text) ?? stream.send('message', text));
    const feed = new ChangeFeed(view, {
      listChanged: (kind) => kinds.includes(kind) && send(tagged(listChangedMethod(kind), {})),
      resourceUpdated: (update) => send(tagged('notifications/resources/updated', update)),
    });
    const goodbye = modernise(method, { result: { _meta: { [META.subscriptionId]: id } } });
    const farewell = (): void => stream.end('message', serialise(id, goodbye));
    this.farewells.add(farewell);
    stream.onClose(() => {
      feed.close();
      this.farewells.delete(farewell);
    });
    if (uris.length > 0) {
      await settlesWithin(
        Promise.allSettled(uris.map((uri) => feed.subscribe(uri))),
        this.services.runtime.config.limits.firstListWaitMs,
      );
      // Those that could not be taken now are taken when their server is there.
      feed.restore(uris);
    }

    const agreed = Object.fromEntries(kinds.map((kind) => [`${kind}ListChanged`, true]));
    const notifications = uris.length > 0 ? { ...agreed, resourceSubscriptions: uris } : agreed;
    for (const text of [tagged('notifications/subscriptions/acknowledged', { notifications }), ...early])
      stream.send('message', text);
    early = undefined;
    return stream.toResponse();
  }

  close(): void {
    for (const farewell of this.farewells) farewell();
  }
}
