// The shapes that several routes share. `satisfies` keeps them in step with core/wire.ts.
import * as z from 'zod';
import { parseGroupId } from '../../core/groups.js';
import { isJsonObject } from '../../core/json.js';
import { PROFILE_NAME_RULE, toProfileName } from '../../core/profile-names.js';
import type * as Wire from '../../core/wire.js';
import { MAX_NAME_LENGTH } from '../sources/servers/entry-checks.js';

/** Text that every database can store as it is. */
export function storable(maxLength: number): z.ZodString {
  return z
    .string()
    .min(1)
    .max(maxLength)
    .refine((text) => !/[\0\p{Cs}]/u.test(text), 'Must be well-formed text without NUL');
}

/** For a request's `z.record`, which passes over the key `__proto__`: what that holds would be used unchecked. */
export function dictionary<Value>(key: z.ZodString, value: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  const pair = z.tuple([key, value]);
  const checkOddKey = (given: unknown, context: z.RefinementCtx): unknown => {
    const odd = isJsonObject(given) && Object.getOwnPropertyDescriptor(given, '__proto__');
    const [issue] = (odd && pair.safeParse(['__proto__', odd.value]).error?.issues) || [];
    if (issue)
      context.addIssue({ code: 'custom', message: issue.message, path: ['__proto__', ...issue.path.slice(1)] });
    return given;
  };
  return z.preprocess(checkOddKey, z.record(key, value));
}

export const jsonObject = z.record(z.string(), z.unknown());
export const mode = z.enum(['chat', 'agent']);
export const originalName = storable(MAX_NAME_LENGTH);
export const groupId = storable(500).refine(
  (id) => parseGroupId(id),
  'Must start with a kind, such as builtin:, mcp: or webmcp:',
);
export const profileName = z.string().refine((name) => toProfileName(name), `Must be ${PROFILE_NAME_RULE}`);
export const shownProfile = z
  .object({
    name: z.string(),
    pinned: z.boolean().describe('The request or its token names it'),
    readOnly: z.boolean().describe('It is a shared one'),
  })
  .meta({ id: 'ShownProfile' });
export const contextQuery = z.object({
  context: z.string().optional().describe('Adds the tools of this context. Repeat it for several.'),
});

const source = z.enum(['builtin', 'mcp', 'webmcp']).or(z.string().describe('A kind that the embedding app adds'));
export const groupStatus = z.enum(['ready', 'connecting', 'unauthorized', 'error']);

export const askSource = z.enum(['user', 'policy']).describe('Who set it to ask first');
export const askState = z.object({
  ask: askSource.optional(),
  alwaysAllowed: z.literal(true).optional().describe('The user always allows it, so its calls do not wait'),
});

export const account = z
  .object({
    kind: z.enum(['oauth', 'key']),
    signedIn: z.boolean().describe('Whether the gateway holds a credential. The status says whether it works'),
    label: z.string().optional().describe('What the server calls its key'),
    url: z.string().optional().describe('Where to get a key'),
  })
  .meta({ id: 'Account' }) satisfies z.ZodType<Wire.GroupAccount>;

export const group = z
  .object({
    id: z.string(),
    source,
    title: z.string(),
    status: groupStatus,
    error: z.string().optional().describe('Why the status is not "ready"'),
    warnings: z.array(z.string()).optional().describe('What was left out, such as an invalid tool'),
    account: account.optional(),
    ask: askSource.optional(),
  })
  .meta({ id: 'Group' }) satisfies z.ZodType<Wire.Group>;

export const catalogTool = z
  .object({
    name: z.string(),
    originalName: z.string(),
    source,
    group: z.string(),
    title: z.string().optional(),
    description: z.string(),
    enabled: z.boolean(),
    tokens: z.int().describe('An estimate of what its definition costs a model'),
    locked: z.string().optional().describe('Why its switch cannot move'),
    ...askState.shape,
    change: z.enum(['new', 'changed']).optional().describe('Set until the user accepts the tool as it is now'),
    fingerprint: z.string().optional().describe('With change: what accepting it names'),
    held: z.literal(true).optional().describe('With change: it is locked, and off, until it is accepted'),
    modes: z.array(mode).optional().describe('Built-ins only: the modes that switch it on'),
    context: z.string().optional(),
    page: z
      .object({ domain: z.string(), url: z.string(), tab: z.string(), favicon: z.string().optional() })
      .optional()
      .describe("A site's tools only: the tab that would answer"),
    inputSchema: jsonObject.optional(),
    outputSchema: jsonObject.optional(),
    annotations: jsonObject.optional(),
  })
  .meta({ id: 'Tool' }) satisfies z.ZodType<Wire.CatalogTool>;

export const summary = z.object({
  revision: z.int().describe("The user's own; grows by one with each change of their choices or profiles"),
  profile: shownProfile.optional().describe('Absent for the unnamed switches'),
  mode: z.enum(['chat', 'agent', 'custom']),
  chosenMode: mode,
  enabled: z.int(),
  total: z.int(),
  tokens: z.int(),
  tooMany: z.boolean(),
}) satisfies z.ZodType<Wire.CatalogSummary>;

export const choiceRow = z
  .strictObject({
    group: groupId,
    tool: originalName.describe('An original name, or * for the group'),
    enabled: z.boolean(),
  })
  .meta({ id: 'Choice' }) satisfies z.ZodType<Wire.ChoiceRow>;

export const choicesEvent = summary
  .extend({
    change: z.object({
      clear: z.string().optional().describe('A group id, "builtin" or "all"'),
      set: z.array(choiceRow).optional(),
      mode: mode.optional(),
    }),
    tools: z.record(z.string(), z.boolean()).describe('The state of each tool that the change touched'),
  })
  .meta({ id: 'ChoicesEvent' }) satisfies z.ZodType<Wire.ChoicesEvent>;

export const problem = z
  .looseObject({ type: z.string(), title: z.string(), status: z.int(), code: z.string(), detail: z.string() })
  .meta({ id: 'Problem' }) satisfies z.ZodType<Wire.Problem>;

export const wholeTool = catalogTool.extend({ inputSchema: jsonObject }).loose();
