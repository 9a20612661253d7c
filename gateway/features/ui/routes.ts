import * as z from 'zod';
import {
  DEFAULT_VIEW_SESSION,
  VIEW_EVENTS,
  VIEW_LIMITS,
  VIEW_SESSION_NAME,
  type ViewReceipt,
  type ViewStreamEvents,
} from '../../../core/view-wire.js';
import { FOR_CALLER, openStreamFor } from '../../http/caller-info.js';
import { type Route, route, wireType } from '../../http/route.js';
import { GatewayError } from '../../kernel/errors.js';
import type { UiPack } from './ui-pack.js';

const query = z.object({
  session: z
    .string()
    .regex(VIEW_SESSION_NAME, 'Must be 1 to 40 letters, digits, "_" or "-"')
    .optional()
    .describe(`One of the caller's own sessions. Default: ${DEFAULT_VIEW_SESSION}`),
});

function requirePack(pack: UiPack | undefined): UiPack {
  if (!pack) throw new GatewayError('not_found', 'This gateway shows no views. Add "ui" to "builtins" in its config.');
  return pack;
}

// Both need "call": a view shows what calls made, and an input runs Lua.
export function createRoutes(pack: UiPack | undefined): Route[] {
  return [
    route('GET /ui/events', {
      operationId: 'watchView',
      summary: "What one of the caller's Lua sessions shows, and then its changes",
      scope: 'call',
      query,
      headers: FOR_CALLER,
      events: wireType<ViewStreamEvents>(),
      handle(input) {
        const { viewers } = requirePack(pack);
        const stream = openStreamFor(input);
        viewers.add(input.principal.user, input.query.session ?? DEFAULT_VIEW_SESSION, stream);
        return stream.toResponse();
      },
    }),
    route('POST /ui/inputs', {
      operationId: 'sendViewInputs',
      summary: "The user's edits and actions in a view, in order",
      scope: 'call',
      query,
      body: z.strictObject({
        life: z.string().max(64),
        inputs: z
          .array(
            z.strictObject({
              variable: z.int().min(0),
              slot: z.int().min(0),
              value: z.unknown().optional(),
              event: z.enum(VIEW_EVENTS).optional(),
              isChoice: z.boolean().optional(),
            }),
          )
          .max(VIEW_LIMITS.inputs),
      }),
      response: wireType<ViewReceipt>(),
      handle: ({ principal, query, body }) =>
        requirePack(pack).sendInputs(principal.user, query.session ?? DEFAULT_VIEW_SESSION, body),
    }),
  ];
}
