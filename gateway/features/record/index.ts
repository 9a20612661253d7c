import type { JsonObject } from '../../../core/json.js';
import type { CallStep } from '../../calls/call.js';
import type { Runtime } from '../../runtime.js';
import type { Feature } from '../feature.js';
import { CallRecord } from './call-record.js';

const MAX_EXPORTED_CALLS = 10_000;

/** The record of who called which tool, and how the call ended. */
export function createRecord(runtime: Runtime): Feature & { step: CallStep; countLost(): number } {
  const record = new CallRecord(runtime);
  return {
    step(call, next) {
      // As the caller sent them: later steps may replace them.
      const { params, context, toolName } = call;
      const reply = next(call);
      if (toolName !== undefined) record.follow(params as JsonObject & { name: string }, context, reply);
      return reply;
    },
    countLost: () => record.lost,
    loadApi: async () => (await import('./routes.js')).createApi(runtime, record),
    async exportUser(user, admin) {
      const { Reading } = await import('./reading.js');
      return { activity: await new Reading({ runtime, record }, admin, { user }).page(MAX_EXPORTED_CALLS) };
    },
    close: () => record.close(),
  };
}
