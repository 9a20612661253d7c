import type { Approval, Decision } from '../../../core/approval-wire.js';

export type ApprovalDecisionEvent = CustomEvent<{ approval: Readonly<Approval>; decision: Decision }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'approval-decision': ApprovalDecisionEvent;
  }
}
