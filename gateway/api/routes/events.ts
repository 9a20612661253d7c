import * as z from 'zod';
import { describeChange, describeSource } from '../../catalog/descriptions.js';
import { APPROVAL_EVENTS, approvalsQuery, sendApprovalEvents } from '../../features/approvals/routes.js';
import { FOR_CALLER, openStreamFor } from '../../http/caller-info.js';
import type { EventStream } from '../../http/event-stream.js';
import { type Route, type RouteInput, route } from '../../http/route.js';
import { choicesEvent, group } from '../../http/schemas.js';
import { stringifyJson } from '../../protocol/json.js';
import type { SendEvent } from '../../sources/builtin/packs.js';

/** Puts the changes to the caller's catalog on a stream, until it closes. */
export function sendEvents(input: RouteInput<unknown, unknown>, stream: EventStream): void {
  const { c, principal, view, packs, runtime } = input;
  const send: SendEvent = (name, data) => stream.send(name, stringifyJson(data));
  // With an id, an EventSource says so when it reconnects. Nothing is kept to replay: it is told to reload.
  stream.keepAlive(`retry: 2000\nid: ${view.revision}`);
  if (c.req.header('last-event-id') !== undefined) send('catalog', {});
  const stopWatching = view.watch((change) => {
    if (change.kind === 'choices') send('choices', describeChange(view, change.change, runtime.config.warnAbove));
    else if (change.kind === 'lists') change.lists.includes('tools') && send('catalog', {});
    else if (change.kind === 'replaced') send('catalog', {});
    else if (change.kind === 'profiles') principal.profile === undefined && send('profiles', {});
    else if (view.source(change.source.id) === change.source) send('group', describeSource(view, change.source));
  });
  stream.onClose(stopWatching);
  sendApprovalEvents(input, stream, send);
  for (const { attend } of packs) if (attend) stream.onClose(attend(principal.user, send));
}

export const EVENT_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/events',
    operationId: 'subscribe',
    summary: "Changes to the caller's catalog, as they happen. Open it first, then load the catalog",
    scope: 'read',
    query: approvalsQuery,
    headers: { 'Last-Event-ID': 'Marks a reconnection, which starts with a "catalog" event', ...FOR_CALLER },
    events: {
      choices: choicesEvent,
      group,
      ...APPROVAL_EVENTS,
      catalog: z.object({}).describe('Load the catalog again'),
      profiles: z.object({}).describe('The list of profiles changed, or which is active'),
      reminder: z.object({ id: z.string(), message: z.string(), dueAt: z.string() }),
    },
    handle(input) {
      const stream = openStreamFor(input);
      sendEvents(input, stream);
      return stream.toResponse();
    },
  }),
];
