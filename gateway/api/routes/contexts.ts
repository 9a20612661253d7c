import type { ContextInfo } from '../../../core/context-wire.js';
import { describeContexts } from '../../catalog/contexts.js';
import { type Route, route, wireType } from '../../http/route.js';

export const CONTEXT_ROUTES: Route[] = [
  route('GET /contexts', {
    operationId: 'listContexts',
    summary: 'The contexts that have tools for the caller',
    scope: 'read',
    response: wireType<{ contexts: ContextInfo[] }>(),
    handle: ({ view }) => ({ contexts: describeContexts(view) }),
  }),
];
