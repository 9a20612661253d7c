import * as z from 'zod';
import type { FoundTools } from '../../../core/search-wire.js';
import { describeWholeTool } from '../../catalog/descriptions.js';
import { type Route, route, wireType } from '../../http/route.js';
import { contextQuery } from '../../http/schemas.js';
import { DEFAULT_RESULTS, MAX_QUERY_LENGTH, MAX_RESULTS, type ToolSearch } from './tool-search.js';

export function createRoutes(search: ToolSearch): Route[] {
  return [
    // Not under /tools, where it would hide a tool of that name.
    route('GET /search', {
      operationId: 'findTools',
      summary: "The caller's enabled tools that best fit a task",
      scope: 'read',
      query: contextQuery.extend({
        query: z.string().describe(`Required: the task, or a tool's name, in at most ${MAX_QUERY_LENGTH} characters`),
        limit: z.string().optional().describe(`From 1 to ${MAX_RESULTS}; ${DEFAULT_RESULTS} by default`),
      }),
      response: wireType<FoundTools>(),
      async handle({ view, query: { query, limit } }) {
        const found = await search.find(view, query, Number(limit ?? DEFAULT_RESULTS));
        return { tools: found.map((entry) => describeWholeTool(view, entry)) };
      },
    }),
  ];
}
