import type { ApprovalEvent } from '../../../core/approval-wire.js';
import { defineQuestion, defineTopic } from '../../kernel/bus.js';

export const APPROVAL_CHANGED = defineTopic<ApprovalEvent & { user: string }>('approvalChanged');
/** Whether the user has a page open that shows approvals. */
export const SHOWS_APPROVALS = defineQuestion<{ user: string }, true>('showsApprovals');
