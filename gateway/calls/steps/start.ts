import type { Reply } from '../../protocol/messages.js';
import type { Call, CallStep, Next } from '../call.js';

async function startAndContinue(call: Call, next: Next): Promise<Reply> {
  await call.target.source.startFor?.(call.context);
  // The list may have come from the store. Later steps must see the tool that the running process has.
  call.target = await call.authorise();
  return next(call);
}

/** Starts a tool's source, if it runs only when it is needed. */
export const start: CallStep = (call, next) => {
  const { source, tool } = call.target;
  return tool && source.needsStartFor?.(call.context.caller) ? startAndContinue(call, next) : next(call);
};
