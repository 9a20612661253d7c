import type { Call, CallStep, Next } from './call.js';

/** Sends the params that were parsed, never the raw request, whose repeated keys another parser might read differently. */
const run: Next = ({ method, params, context, target: { source, tool } }: Call) =>
  source.request(method, tool ? { ...params, name: tool.item.originalName } : params, context, tool?.item);

/** Joins the steps, outermost first, into the one path that every call takes to its source. */
export function createCallPath(steps: readonly CallStep[]): Next {
  return steps.reduceRight<Next>((next, step) => (call) => step(call, next), run);
}
