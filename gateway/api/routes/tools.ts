import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Catalog, ChoicesEvent, ToolDetail } from '../../../core/wire.js';
import { describeCatalog, describeWholeTool } from '../../catalog/descriptions.js';
import { requireTool, switchTools } from '../../catalog/switches.js';
import { jsonText, type Route, route, wireType } from '../../http/route.js';
import { contextQuery, dictionary } from '../../http/schemas.js';
import { stringifyJson } from '../../protocol/json.js';
import type { Runtime } from '../../runtime.js';

export const toolRoutes = (runtime: Pick<Runtime, 'config' | 'store' | 'bus'>): Route[] => [
  route('GET /tools', {
    operationId: 'listTools',
    summary: "The caller's catalog",
    scope: 'read',
    query: contextQuery.extend({
      enabled: z.enum(['true', 'false']).optional().describe('Keeps only the tools that are on, or off'),
      include: z.literal('schema').optional().describe("Adds each tool's schemas and annotations"),
    }),
    headers: { 'If-None-Match': 'An ETag of this route; the answer is 304 while nothing has changed' },
    response: wireType<Catalog>(),
    async handle({ c, view, query }) {
      await view.settle();
      const enabled = query.enabled && query.enabled === 'true';
      const text = stringifyJson(
        describeCatalog(view, { warnAbove: runtime.config.warnAbove, enabled, withSchemas: !!query.include }),
      );
      // Made from the content, so that every replica gives the same one.
      const etag = `"${createHash('sha1').update(text).digest('base64url')}"`;
      return c.req.header('if-none-match')?.includes(etag)
        ? jsonText(null, 304, { etag })
        : jsonText(text, 200, { etag });
    },
  }),
  route('GET /tools/{name}', {
    operationId: 'getTool',
    summary: "One tool's whole definition",
    scope: 'read',
    query: contextQuery,
    response: wireType<ToolDetail>(),
    handle: async ({ view, id }) => describeWholeTool(view, await requireTool(view, id)),
  }),
  route('PATCH /tools', {
    operationId: 'setTools',
    summary: 'Switches tools, by name: all of them or none',
    scope: 'switch',
    body: z.strictObject({ enabled: dictionary(z.string(), z.boolean()) }),
    response: wireType<ChoicesEvent>(),
    handle: ({ view, body }) => switchTools(runtime, view, body.enabled),
  }),
];
