import * as z from 'zod';
import type * as Wire from '../../../core/change-wire.js';
import { route } from '../../http/route.js';
import { dictionary, jsonObject } from '../../http/schemas.js';
import type { Runtime } from '../../runtime.js';
import type { FeatureApi } from '../feature.js';
import { acceptChanges, listChanges, showChange } from './review.js';

const kind = z.enum(['new', 'changed']);
const held = z.boolean().describe('It is off until it is accepted');
const fingerprint = z.string().describe('Equal for definitions that differ in nothing but the order of their keys');

const version = z
  .object({
    fingerprint,
    title: z.string().optional(),
    description: z.string().optional(),
    inputSchema: jsonObject.optional(),
    outputSchema: jsonObject.optional(),
    annotations: jsonObject.optional(),
  })
  .meta({ id: 'ToolVersion' }) satisfies z.ZodType<Wire.ToolVersion>;

const sourceKey = z.string().describe('Names a site, a server or an account. Its form may change');
const exported = {
  acceptances: z.array(z.object({ source: sourceKey, tool: z.string(), fingerprint: z.string() })),
  baselines: z.array(sourceKey).describe('The sites, own servers and accounts whose first tools are kept'),
};

export function createApi(runtime: Pick<Runtime, 'store' | 'bus'>): FeatureApi {
  const routes = [
    route('GET /changes', {
      operationId: 'listChanges',
      summary: 'The tools that are new or have changed, and that the caller has not accepted',
      scope: 'read',
      query: z.object({ group: z.string().optional().describe("Keeps only this group's") }),
      response: z.object({
        changes: z.array(z.object({ name: z.string(), group: z.string(), change: kind, held, fingerprint })),
      }) satisfies z.ZodType<Wire.ToolChangeList>,
      async handle({ view, query }) {
        await view.settle();
        return listChanges(view, query.group);
      },
    }),
    route('GET /tools/{name}/change', {
      operationId: 'getChange',
      summary: 'A tool as the caller knows it, and as it is now',
      scope: 'read',
      response: z
        .object({
          name: z.string(),
          group: z.string(),
          change: kind.optional(),
          held,
          known: version.optional().describe('What was accepted last, or else first seen. Absent for a new tool'),
          present: version,
        })
        .meta({ id: 'ToolChange' }) satisfies z.ZodType<Wire.ToolChange>,
      handle: ({ view, id }) => showChange(runtime, view, id),
    }),
    route('POST /changes/accept', {
      operationId: 'acceptChanges',
      summary: 'Accepts tools as the caller saw them: all of them or none',
      scope: 'switch',
      body: z.strictObject({
        tools: dictionary(z.string(), z.string()).describe('By name, the fingerprint that was seen'),
        everyone: z.boolean().optional().describe('Admins only: accepts them for every user'),
      }) satisfies z.ZodType<Wire.Acceptance>,
      response: z.object({ accepted: z.array(z.string()) }) satisfies z.ZodType<Wire.Accepted>,
      handle: ({ view, body }) => acceptChanges(runtime, view, body),
    }),
  ];
  return { routes, exported };
}
