// What the routes under `/api/ask` and `/api/approvals` carry.
import type { JsonObject } from './json.js';
import type { AskRule } from './policy.js';

/** Who set a tool to ask first. The user cannot undo what the policy set. */
export type AskSource = 'user' | 'policy';

/** Whether a tool asks first. A call waits when `ask` is set and `alwaysAllowed` is not. */
export interface AskState {
  /** Who set it to ask first. */
  ask?: AskSource;
  /** The user answered "always allow" for the definition that the tool has now, so its calls do not wait. */
  alwaysAllowed?: true;
}

export interface AskRow {
  group: string;
  /** A tool's original name, or `*` for the whole group. */
  tool: string;
  ask: boolean;
}

/** One "always allow". It holds while the tool's definition has this fingerprint. */
export interface Grant {
  group: string;
  tool: string;
  fingerprint: string;
}

/** All that a user has set. It is the same in every profile. */
export interface AskList {
  asks: AskRow[];
  /** Each "always allow", which holds while the definition has that fingerprint. */
  grants: Grant[];
}

/** `GET /api/ask`. */
export interface AskOverview extends AskList {
  /** The policy's rules that can fit a tool which the gateway never sees, such as a page's own. */
  rules: AskRule[];
}

/** The body of `PATCH /api/ask`. */
export interface AskChange {
  group: string;
  /** An original name. Without it, the change is for the whole group, tools that come later included. */
  tool?: string;
  /** `false` needs the scope `approve`. */
  ask?: boolean;
  /** `false` takes "always allow" back. A fingerprint grants it to one tool, and needs the scope `approve`. */
  always?: false | string;
}

/** The answer to `PATCH /api/ask`, and the `ask` event: one group's state after a change. */
export interface AskEvent {
  group: string;
  /** Who set it to ask first. */
  ask?: AskSource;
  /** By name, every listed tool of the group that asks. Those that are left out do not. */
  tools: Record<string, AskState>;
}

export type Decision = 'once' | 'always' | 'deny';

export interface Requester {
  via: 'mcp' | 'rest' | 'page';
  /** What the client calls itself. */
  client?: string;
  /** The name of the personal token that it came with. */
  token?: string;
}

/** A call that waits for the user's answer. */
export interface Approval {
  id: string;
  tool: { name: string; title?: string; description?: string; group?: string; groupTitle?: string };
  arguments: JsonObject;
  /** The arguments as JSON text, when they hold a number that `JSON.parse` would round. */
  exactArguments?: string;
  /** Who is calling. A client and a token's maker choose these names, so they are hints and not proof. */
  requester?: Requester;
  /** The policy's reason for asking. */
  reason?: string;
  /** Whether "always" is one of the answers. */
  offersAlways: boolean;
  /** ISO 8601. With no answer by then, the call is denied. */
  expiresAt?: string;
}

/** The `approval` event, which goes to streams that were opened with `?approvals=true` or `watch`. */
export interface ApprovalEvent {
  id: string;
  /** `ended` is for a call that was cancelled or ran out of time. */
  status: 'pending' | 'allowed' | 'denied' | 'ended';
}

/** The 202 of a call made with `Prefer: respond-async`. Make the call again with `approval` set to `id`. */
export interface PendingApproval {
  id: string;
  status: 'pending';
  expiresAt: string;
  /** Where the user answers. */
  url?: string;
}

/** In the `_meta` of an MCP progress notification: the id of the approval that the call waits for. */
export const APPROVAL_META = 'toolbay/approval';

/** In the `_meta` of a call: its caller shows the approval itself. It counts only with the scope `approve`. */
export const SHOWS_APPROVAL_META = 'toolbay/shows-approval';
