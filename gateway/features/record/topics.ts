import { defineQuestion, defineTopic } from '../../kernel/bus.js';
import type { CallOwner } from './read-scope.js';

/** Somebody has begun to watch the record of calls. */
export const RECORD_WATCHED = defineTopic<Record<string, never>>('recordWatched');
/** Makes the other replicas write their buffered calls. No replica answers, so the asker waits for all of them. */
export const WRITE_CALLS = defineQuestion<Record<string, never>, true>('writeCalls');
/** Answered by a replica on which somebody watches the record. */
export const CALLS_RECORDED = defineQuestion<{ owners: CallOwner[] }, true>('callsRecorded');
