import type { Reply } from '../protocol/messages.js';
import type { Call, CallStep, Next } from './call.js';

/** Sends the params that were parsed, never the raw request, whose repeated keys another parser might read differently. */
function run(call: Call): Promise<Reply> {
  const { method, params, context, target } = call;
  const tool = target.tool?.item;
  call.wasSent = true;
  return target.source.request(method, tool ? { ...params, name: tool.originalName } : params, context, tool);
}

/** Joins the steps, outermost first, into the one path that every call takes to its source. */
export function createCallPath(steps: readonly CallStep[]): Next {
  return steps.reduceRight<Next>((next, step) => (call) => step(call, next), run);
}
