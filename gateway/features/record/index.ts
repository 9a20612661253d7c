import type { CallStep } from '../../calls/call.js';
import type { Feature } from '../feature.js';
import { CallRecord, type RecordRuntime } from './call-record.js';
import type { CallStore } from './call-store.js';

const MAX_EXPORTED_CALLS = 10_000;

/** The record of who called which tool, and how the call ended. */
export function createRecord(
  runtime: RecordRuntime,
  calls: CallStore,
): Feature & { step: CallStep; countLost(): number } {
  const record = new CallRecord(runtime, calls);
  return {
    step: record.step,
    countLost: () => record.lost,
    loadRoutes: async () => (await import('./routes.js')).createRoutes(runtime, record),
    async exportUser(user, admin) {
      const { RecordQuery } = await import('./record-query.js');
      return {
        activity: await new RecordQuery(record, runtime.config.record, admin, { user }).page(MAX_EXPORTED_CALLS),
      };
    },
    close: () => record.close(),
  };
}
