import { fields, flag, type Shape, wholeNumber } from './shapes.js';

export interface RecordConfig {
  /** Whether calls are recorded. What was recorded before stays until its time is up. */
  enabled: boolean;
  /** Whether their arguments are, too. */
  arguments: boolean;
  /** How long a call is kept. */
  days: number;
  /** The most calls that are kept, of all users together. */
  maxCalls: number;
}

export const DEFAULT_RECORD: RecordConfig = { enabled: true, arguments: false, days: 30, maxCalls: 1_000_000 };

const recordFields = fields<RecordConfig>({
  enabled: flag,
  arguments: flag,
  days: wholeNumber(1, 3660),
  maxCalls: wholeNumber(1),
});

/** `false` is short for `{ "enabled": false }`. */
export const record: Shape<RecordConfig> = (value, place) => {
  const isSwitch = typeof value === 'boolean' || value === 'true' || value === 'false';
  return { ...DEFAULT_RECORD, ...recordFields(isSwitch ? { enabled: value } : value, place) };
};
