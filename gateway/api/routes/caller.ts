import type { CallerInfo } from '../../../core/wire.js';
import { describeCaller } from '../../http/caller-info.js';
import { type Route, route, wireType } from '../../http/route.js';

export const CALLER_ROUTES: Route[] = [
  route('GET /me', {
    operationId: 'getCaller',
    summary: 'Who the gateway takes the caller for',
    scope: 'read',
    response: wireType<CallerInfo>(),
    handle: ({ principal, view }) => describeCaller(principal, view.pinnedName),
  }),
];
