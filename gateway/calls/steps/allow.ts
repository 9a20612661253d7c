import type { CallStep } from '../call.js';

/** Refuses what does not exist, or is switched off for the caller. */
export const allow: CallStep = async (call, next) => {
  call.target = await call.authorise();
  return next(call);
};
