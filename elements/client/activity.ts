import type { ActivityCounts, ActivityFilter, ActivityFormat, ActivityPage } from '../../core/activity-wire.js';
import { type EventHandlers, type Subscription, subscribe } from './event-stream.js';
import type { Transport } from './transport.js';

export type ActivityQuery = ActivityFilter & { signal?: AbortSignal };

export interface ActivityHandlers extends Pick<EventHandlers, 'open' | 'error'> {
  /** There are new calls that the user may read. */
  recorded?: () => void;
}

/** The record of calls: the user's own, or for an admin those of their org or of all. It needs the `call` scope. */
export interface ActivityClient {
  /** Newest first. `before` is the `next` of the page before. */
  listActivity(query?: ActivityQuery & { limit?: number; before?: string }): Promise<ActivityPage>;
  /** How many calls had each outcome, in steps of time. Without `since`, over the last day. */
  countActivity(query?: ActivityQuery): Promise<ActivityCounts>;
  /** A response whose body streams all the calls that fit. */
  exportActivity(format: ActivityFormat, query?: ActivityQuery): Promise<Response>;
  /** Reconnects by itself until it is closed. */
  watchActivity(handlers: ActivityHandlers): Subscription;
}

function withQuery(path: string, fields: object): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export function activityClient(transport: Transport): ActivityClient {
  const { json, send } = transport;
  return {
    listActivity: ({ signal, ...query } = {}) => json(withQuery('activity', query), { signal }),
    countActivity: ({ signal, ...query } = {}) => json(withQuery('activity/counts', query), { signal }),
    exportActivity: (format, { signal, ...query } = {}) =>
      send(withQuery('activity/export', { ...query, format }), { signal }),
    watchActivity: (handlers) =>
      subscribe({ json, send: (_path, request) => send('activity/events', request) }, handlers),
  };
}
