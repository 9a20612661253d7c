import * as z from 'zod';
import type { ContextInfo } from '../../../core/context-wire.js';
import { describeContexts } from '../../catalog/contexts.js';
import { type Route, route } from '../../http/route.js';

const context = z.object({
  name: z.string(),
  enabled: z.int().describe('How many of its tools are on for a caller who asks for it'),
  total: z.int(),
  locked: z.string().optional().describe('Why none of them is'),
}) satisfies z.ZodType<ContextInfo>;

export const CONTEXT_ROUTES: Route[] = [
  route('GET /contexts', {
    operationId: 'listContexts',
    summary: 'The contexts that have tools for the caller',
    scope: 'read',
    response: z.object({ contexts: z.array(context) }),
    handle: ({ view }) => ({ contexts: describeContexts(view) }),
  }),
];
