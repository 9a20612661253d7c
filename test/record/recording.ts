import type { CallRecord } from '../../gateway/features/record/call-record.js';
import { GatewayError } from '../../gateway/kernel/errors.js';

const NO_TOOLS = { findTool() {} };

function send(record: CallRecord, params, user: string, answer) {
  const call = { toolName: params.name, params, context: { caller: { user } }, view: NO_TOOLS };
  record.step(call, answer).catch(() => {});
}

/** Both pass a call through the record's step, which notes it in the next microtask. */
export const recordCall = (record: CallRecord, params, user = 'ada') =>
  send(record, params, user, () => Promise.resolve({ result: {} }));

export const recordRefusal = (record: CallRecord, user = 'ada') =>
  send(record, { name: 'off' }, user, () => Promise.reject(new GatewayError('tool_disabled', '')));
