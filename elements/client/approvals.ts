import type { Approval, AskChange, AskEvent, AskOverview, Decision } from '../../core/approval-wire.js';
import type { Transport } from './transport.js';

export interface ApprovalMethods {
  /** What the user has set to ask first, and what they always allow. */
  getAsk(options?: { signal?: AbortSignal }): Promise<AskOverview>;
  /** Sets a tool or a group to ask first, or takes "always allow" back. Loosening needs the scope `approve`. */
  setAsk(change: AskChange): Promise<AskEvent>;
  /** The calls that wait for the user's answer, oldest first. */
  listApprovals(options?: { signal?: AbortSignal }): Promise<Approval[]>;
  /** Rejects with `not_found` when the call is no longer waiting. */
  answerApproval(id: string, decision: Decision): Promise<void>;
}

export function approvalMethods({ json, send }: Transport): ApprovalMethods {
  return {
    getAsk: (request) => json('ask', request),
    setAsk: (change) => json('ask', { method: 'PATCH', body: change }),
    listApprovals: async (request) => (await json<{ approvals: Approval[] }>('approvals', request)).approvals,
    async answerApproval(id, decision) {
      await (await send(`approvals/${encodeURIComponent(id)}`, { method: 'POST', body: { decision } })).arrayBuffer();
    },
  };
}

/** Adds `approvals=true` if `events` has `approval`. That tells the gateway that the user can see approvals. */
export function withApprovalsQuery(events: readonly string[], transport: Transport): Transport {
  if (!events.includes('approval')) return transport;
  const send: Transport['send'] = (path, request) =>
    transport.send(`${path}${path.includes('?') ? '&' : '?'}approvals=true`, request);
  return { ...transport, send };
}
