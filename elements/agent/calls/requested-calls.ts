import { isJsonObject } from '../../../core/json.js';
import { errorResult } from '../../../core/results.js';
import { parseArguments } from '../../client/toolset.js';
import type { HostTool, ToolCall } from '../conversation.js';
import type { RequestedCall } from '../model/answer.js';
import { randomId } from '../random-id.js';

/** OpenAI takes no longer id. */
const MAX_ID_LENGTH = 40;
const MAX_QUOTED_LENGTH = 500;

/** A call that cannot run has its result at once, for the model to recover from. Its id is added to `usedIds`. */
export function toToolCall(requested: RequestedCall, offered: readonly HostTool[], usedIds: Set<string>): ToolCall {
  const id =
    requested.id && requested.id.length <= MAX_ID_LENGTH && !usedIds.has(requested.id) ? requested.id : randomId();
  usedIds.add(id);
  const { name } = requested;
  const args = parseArguments(requested.arguments);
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
    ? `The arguments for ${name} must be one valid JSON object. You sent: ${requested.arguments.slice(0, MAX_QUOTED_LENGTH)}`
    : `There is no tool ${JSON.stringify(name)}, or it is switched off. Use only the tools that you are offered.`;
  return { ...call, status: 'failed', result: errorResult(fault) };
}
