import { fields, LONGEST_TIMER_MS, type Shape, text, wholeNumber } from './shapes.js';

const MEBIBYTE = 1024 * 1024;

/** The `ui` pack's settings. */
export interface UiConfig {
  /** The folder that every `base_dir` is under. Default: the working folder. */
  root?: string;
  /** How long Lua may compute for one call, action, timer or file. Default: 5 s. */
  timeLimitMs?: number;
  /** Lua's memory in one session. Default: 64 MiB. */
  memoryBytes?: number;
  /** Default: 4. */
  sessionsPerUser?: number;
  /** All users' sessions on one replica. Each is a thread. Default: 32. */
  sessions?: number;
  /** How long a session with no call and no open page is kept. Default: an hour, or a day in local mode. */
  idleMs?: number;
}

export const uiShape: Shape<UiConfig> = fields<UiConfig>({
  root: text,
  timeLimitMs: wholeNumber(100, 600_000),
  memoryBytes: wholeNumber(8 * MEBIBYTE, 1024 * MEBIBYTE),
  sessionsPerUser: wholeNumber(1),
  sessions: wholeNumber(1),
  idleMs: wholeNumber(1, LONGEST_TIMER_MS),
});

export function uiSettings({ ui, local }: { ui?: UiConfig; local: boolean }): Required<UiConfig> {
  const idleMs = (local ? 24 : 1) * 3_600_000;
  return { root: '.', timeLimitMs: 5000, memoryBytes: 64 * MEBIBYTE, sessionsPerUser: 4, sessions: 32, idleMs, ...ui };
}
