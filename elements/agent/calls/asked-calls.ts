import { isJsonObject } from '../../../core/json.js';
import { errorResult } from '../../../core/results.js';
import { parseArguments } from '../../client/toolset.js';
import type { HostTool, ToolCall } from '../conversation.js';
import type { AskedCall } from '../model/answer.js';

/** OpenAI takes no longer id. */
const MAX_ID_LENGTH = 40;
const MAX_QUOTED_LENGTH = 500;

/** Nine letters and digits, which even the strictest chat templates take. `randomUUID` needs a secure page. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) => (byte % 36).toString(36)).join('');
}

/** A call that cannot run has its result at once, for the model to recover from. `usedIds` gains the call's. */
export function toToolCall(asked: AskedCall, offered: readonly HostTool[], usedIds: Set<string>): ToolCall {
  const id = asked.id && asked.id.length <= MAX_ID_LENGTH && !usedIds.has(asked.id) ? asked.id : randomId();
  usedIds.add(id);
  const { name } = asked;
  const args = parseArguments(asked.arguments);
  const tool = offered.find((candidate) => candidate.name === name);
  const call: ToolCall = {
    id,
    name,
    arguments: isJsonObject(args) ? args : {},
    ...(tool && { tool }),
    status: 'queued',
  };
  if (tool && isJsonObject(args)) return call;
  const fault = tool
    ? `The arguments for ${name} must be one valid JSON object. You sent: ${asked.arguments.slice(0, MAX_QUOTED_LENGTH)}`
    : `There is no tool ${JSON.stringify(name)}, or it is switched off. Use only the tools that you are offered.`;
  return { ...call, status: 'failed', result: errorResult(fault) };
}
