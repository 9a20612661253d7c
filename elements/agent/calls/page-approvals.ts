import {
  type ApprovalRequirement,
  type Askable,
  approvalRequirementOf,
  askStateOf,
  mustWait,
  offersAlways,
  toAskSettings,
} from '../../../core/ask.js';
import type { Tool } from '../../../core/create-tool.js';
import type { Caller } from '../../../core/scopes.js';
import type { Transport } from '../../client/transport.js';
import type { Question } from '../consent.js';
import type { PageSettings } from '../page-switches.js';

/** What applies to a page's tool that is not read-only, when no rule of the policy does. */
const DEFAULT_REQUIREMENT: ApprovalRequirement = { always: true, elicit: true };

type ToolQuestion = Extract<Question, { kind: 'tool' }>;

function grantKey({ org, user }: Caller, { originalName }: Askable): string {
  return JSON.stringify([org, user, originalName]);
}

/** Decides which of the page's own tools ask first, by the gateway's rules, and keeps the user's "always allow". */
export class PageApprovals {
  readonly #gateway?: Transport;
  /** The fingerprints of the grants that no gateway would store, by user and tool. They last as long as the host. */
  readonly #unsaved = new Map<string, string>();

  constructor(gateway: Transport | undefined) {
    this.#gateway = gateway;
  }

  /** A tool that `asks` has a `question` too, unless the user has always allowed it. */
  check(tool: Tool, askable: Askable, { asking, caller }: PageSettings): { asks: boolean; question?: ToolQuestion } {
    const requirement =
      approvalRequirementOf(asking.rules, askable) ??
      (tool.annotations?.readOnlyHint ? undefined : DEFAULT_REQUIREMENT);
    const { group, originalName } = askable;
    const unsaved = this.#unsaved.get(grantKey(caller, askable));
    const grants =
      unsaved && unsaved === askable.fingerprint
        ? [{ group, tool: originalName, fingerprint: unsaved }]
        : asking.grants;
    const state = askStateOf(askable, toAskSettings({ asks: asking.asks, grants }), requirement);
    if (!mustWait(state)) return { asks: state.ask !== undefined };
    const reason = requirement?.reason;
    return {
      asks: true,
      question: { kind: 'tool', offersAlways: offersAlways(requirement), ...(reason && { reason }) },
    };
  }

  async allowAlways(tool: Askable, caller: Caller, signal: AbortSignal): Promise<void> {
    const body = { group: tool.group, tool: tool.originalName, always: tool.fingerprint };
    const saved = await this.#gateway?.json('ask', { method: 'PATCH', body, signal }).catch(() => undefined);
    if (!saved) this.#unsaved.set(grantKey(caller, tool), tool.fingerprint);
  }
}
