import type * as z from 'zod/mini';
import { object, optional, withDefault } from './object-shapes.js';
import { LONGEST_TIMER_MS, text, wholeNumber } from './value-shapes.js';

const MEBIBYTE = 1024 * 1024;
const HOUR = 3_600_000;

export const ui = object({
  root: optional(text, 'The folder that every `base_dir` is under. Default: the working folder.'),
  timeLimitMs: withDefault(
    wholeNumber(100, 600_000),
    5000,
    'How long Lua may run for one call, action, timer, file or drawing, by the clock. Waiting for an event does not count.',
  ),
  memoryBytes: withDefault(
    wholeNumber(8 * MEBIBYTE, 1024 * MEBIBYTE),
    64 * MEBIBYTE,
    "Lua's memory in one session. Its process may use up to 128 MiB more for JavaScript.",
  ),
  sessionsPerUser: withDefault(wholeNumber(1), 4, "One user's sessions."),
  sessions: withDefault(wholeNumber(1), 32, "All users' sessions on one replica. Each is a process."),
  idleMs: optional(
    wholeNumber(1, LONGEST_TIMER_MS),
    'How long a session with no call and no open page is kept. Default: an hour, or a day in local mode.',
  ),
});

export type UiConfig = z.output<typeof ui>;

export function uiSettings(config: { ui?: UiConfig; local: boolean }): Required<UiConfig> {
  return { root: '.', idleMs: config.local ? 24 * HOUR : HOUR, ...(config.ui ?? ui.parse({})) };
}
