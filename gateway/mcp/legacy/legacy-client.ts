import type { JsonObject } from '../../../core/json.js';
import type { Reply } from '../../protocol/messages.js';
import { reachesLevel } from '../../protocol/revisions.js';
import type { Cancellation } from '../../sources/cancellation.js';
import type { McpClient } from '../../sources/source.js';
import type { SessionState } from '../../store/schema.js';
import { encodeNotification } from '../answers.js';
import type { MessageSink } from '../pending-response.js';
import type { SessionChannel } from './session-channel.js';

/** A session's client, as sources see it. Messages go to `sink` while that is open, and then to the GET stream. */
export class LegacyClient implements McpClient {
  readonly takesInputRequired = false;

  constructor(
    readonly identity: { readonly state: SessionState; readonly channel: SessionChannel },
    private readonly sink: MessageSink = identity.channel,
  ) {}

  get name(): string | undefined {
    return this.identity.state.clientName;
  }

  get capabilities(): JsonObject {
    return this.identity.state.capabilities;
  }

  get logLevel(): string {
    return this.identity.state.logLevel ?? 'debug';
  }

  get hasSetLogLevel(): boolean {
    return this.identity.state.logLevel !== undefined;
  }

  notify(method: string, params: JsonObject | undefined): void {
    if (method === 'notifications/message' && !reachesLevel(params?.level, this.logLevel)) return;
    void this.identity.channel.deliver(this.sink, encodeNotification(method, params), true);
  }

  ask(method: string, params: JsonObject | undefined, cancellation: Cancellation): Promise<Reply> {
    return this.identity.channel.request(this.sink, method, params, cancellation);
  }
}
