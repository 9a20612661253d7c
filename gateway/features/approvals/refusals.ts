// How a call that asks first ends when it does not run. A model reads these, so each says what to do next.

import type { PendingApproval } from '../../../core/approval-wire.js';
import { deniedMessage, invalidApprovalMessage } from '../../../core/refusals.js';
import { GatewayError } from '../../kernel/errors.js';
import type { ApprovalRecord } from './approval-store.js';

export function denied(tool: string): GatewayError {
  return new GatewayError('approval_denied', deniedMessage(tool), { fields: { tool } });
}

export function unanswered(tool: string, url: string | undefined): GatewayError {
  const where = url ? `open ${url}` : 'open Toolbay';
  const message = `${tool} needs the user's approval. There was no answer, so the call was denied and did not run. Ask them to ${where} and approve it there when you call it again.`;
  return new GatewayError('approval_unanswered', message, { fields: { tool, url } });
}

export function stillPending({ id, tool, expiresAt }: ApprovalRecord, url: string | undefined): GatewayError {
  const pending: PendingApproval = { id, status: 'pending', expiresAt: new Date(expiresAt).toISOString(), url };
  return new GatewayError('approval_pending', `${tool.name} is waiting for approval.`, { fields: { ...pending } });
}

export function unusable(tool: string, why: string): GatewayError {
  return new GatewayError('approval_invalid', invalidApprovalMessage(tool, why), { fields: { tool } });
}
