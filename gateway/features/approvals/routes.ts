import * as z from 'zod';
import type * as Wire from '../../../core/approval-wire.js';
import { changeAsking, describeAskList } from '../../catalog/asking.js';
import { route } from '../../http/route.js';
import { askRule } from '../../http/rule-schemas.js';
import { askSource, askState, contextQuery, groupId, jsonObject, originalName, storable } from '../../http/schemas.js';
import type { Runtime } from '../../runtime.js';
import type { FeatureApi } from '../feature.js';
import type { Inbox } from './inbox.js';

export const askList = z.object({
  asks: z.array(z.object({ group: z.string(), tool: z.string(), ask: z.boolean() })),
  grants: z
    .array(z.object({ group: z.string(), tool: z.string(), fingerprint: z.string() }))
    .describe('Each "always allow", which holds while the definition has that fingerprint'),
}) satisfies z.ZodType<Wire.AskList>;

const askChange = z
  .strictObject({
    group: groupId,
    tool: originalName.optional().describe('An original name. Without it, the whole group'),
    ask: z.boolean().optional().describe('false needs the scope "approve"'),
    always: z
      .union([z.literal(false), storable(100)])
      .optional()
      .describe('false takes "always allow" back. A fingerprint grants it, and needs the scope "approve"'),
  })
  .refine(({ ask, always }) => ask !== undefined || always !== undefined, 'Needs "ask" or "always"')
  .refine(
    ({ tool = '*', always }) => !always || tool !== '*',
    '"always" is granted to one tool at a time',
  ) satisfies z.ZodType<Wire.AskChange>;

const askEvent = z
  .object({
    group: z.string(),
    ask: askSource.optional(),
    tools: z.record(z.string(), askState).describe("Each of the group's tools that asks"),
  })
  .meta({ id: 'AskEvent' }) satisfies z.ZodType<Wire.AskEvent>;

const maybeText = z.string().optional();
const approval = z
  .object({
    id: z.string(),
    tool: z.object({
      name: z.string(),
      title: maybeText,
      description: maybeText,
      group: maybeText,
      groupTitle: maybeText,
    }),
    arguments: jsonObject,
    exactArguments: maybeText.describe('The arguments as JSON text, when they hold a number that a double would round'),
    requester: z
      .object({ via: z.enum(['mcp', 'rest', 'page']), client: maybeText, token: maybeText })
      .optional()
      .describe('The names are chosen by the client and by the maker of its token'),
    reason: maybeText,
    offersAlways: z.boolean(),
    expiresAt: maybeText,
  })
  .meta({ id: 'Approval' }) satisfies z.ZodType<Wire.Approval>;

export const approvalsQuery = z.object({
  approvals: z
    .enum(['true', 'watch', 'false'])
    .optional()
    .describe('With the scope "approve": adds "approval" events. "true" also counts as a page that shows approvals'),
});

const events = {
  ask: askEvent,
  approval: z.object({
    id: z.string(),
    status: z.enum(['pending', 'allowed', 'denied', 'ended']),
  }) satisfies z.ZodType<Wire.ApprovalEvent>,
};

export const askOverview = askList.extend({
  rules: z.array(askRule).describe("The policy's rules that can fit a page's own tools"),
}) satisfies z.ZodType<Wire.AskOverview>;

export function createApi(runtime: Pick<Runtime, 'store' | 'bus'>, inbox: Inbox): FeatureApi {
  const routes = [
    route('GET /ask', {
      operationId: 'getAsk',
      summary: 'Which tools the user has set to ask first, and which they always allow',
      scope: 'read',
      response: askOverview,
      handle: ({ view }) => describeAskList(runtime, view),
    }),
    route('PATCH /ask', {
      operationId: 'setAsk',
      summary: 'Sets a tool or a group to ask first, or takes "always allow" back. Loosening also needs "approve"',
      scope: 'switch',
      query: contextQuery,
      body: askChange,
      response: askEvent,
      handle: ({ view, body }) => changeAsking(runtime, view, body),
    }),
    route('GET /approvals', {
      operationId: 'listApprovals',
      summary: "The user's calls that wait for an answer, oldest first",
      scope: 'approve',
      response: z.object({ approvals: z.array(approval) }),
      handle: async ({ principal }) => ({ approvals: await inbox.list(principal.user) }),
    }),
    route('POST /approvals/{id}', {
      operationId: 'answerApproval',
      summary: 'Allows or denies a waiting call. The first answer counts',
      scope: 'approve',
      status: 204,
      body: z.strictObject({ decision: z.enum(['once', 'always', 'deny']) }),
      handle: ({ principal, id, body }) => inbox.decide(principal.user, id, body.decision),
    }),
  ];
  return { routes, events, exported: askList.shape };
}
