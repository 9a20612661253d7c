import * as z from 'zod';
import { describeChange } from '../../catalog/descriptions.js';
import { stringifyJson } from '../../protocol/json.js';
import type { SendEvent } from '../../sources/builtin/packs.js';
import { type Route, route } from '../route.js';
import { choicesEvent, group } from '../schemas.js';

export const EVENT_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/events',
    operationId: 'subscribe',
    summary: "Changes to the caller's catalog, as they happen. Open it first, then load the catalog",
    scope: 'read',
    headers: { 'Last-Event-ID': 'Marks a reconnection, which starts with a "catalog" event' },
    events: {
      choices: choicesEvent,
      group,
      catalog: z.object({}).describe('Load the catalog again'),
      reminder: z.object({ id: z.string(), message: z.string(), dueAt: z.string() }),
    },
    handle({ c, principal, view, streams, packs, runtime }) {
      const stream = streams.openStanding(c, principal);
      const send: SendEvent = (name, data) => stream.send(name, stringifyJson(data));
      // With an id, an EventSource says so when it reconnects. Nothing is kept to replay: it is told to reload.
      stream.keepAlive(`retry: 2000\nid: ${view.revision}`);
      if (c.req.header('last-event-id') !== undefined) send('catalog', {});
      const stopWatching = view.watch((change) => {
        if (change.kind === 'choices') send('choices', describeChange(view, change.change, runtime.config.warnAbove));
        else if (change.kind === 'lists') change.lists.includes('tools') && send('catalog', {});
        else if (view.source(change.source.id) === change.source) send('group', change.source.describe(principal));
      });
      stream.onClose(stopWatching);
      for (const { attend } of packs) if (attend) stream.onClose(attend(principal.user, send));
      return stream.toResponse();
    },
  }),
];
