import { type ParseArgsConfig, parseArgs } from 'node:util';
import { nearMiss, suggest } from '../config/near-miss.js';

/** What each command's file exports. */
export interface Command {
  /** Its synopsis, an empty line, and the rest of its help. */
  usage: string;
  options: Options;
  /** For a command such as `token create`: each action's further options. */
  actions?: Record<string, Options>;
  run(args: string[]): Promise<void>;
}

/** A wrong command line. The command's synopsis follows its message, and the exit code is 2. */
export class UsageError extends Error {}

export function notOneOf(word: string, what: string, known: readonly string[]): string {
  return `"${word}" is not ${what}. ${suggest(word, known)}`;
}

type Options = NonNullable<ParseArgsConfig['options']>;
type Parsed<T extends Options> = ReturnType<typeof parseArgs<{ options: T; allowPositionals: true; tokens: true }>>;

export function parseCommandLine<const T extends Options>(args: string[], options: T, mostPositionals = 0): Parsed<T> {
  let parsed: Parsed<T>;
  try {
    parsed = parseArgs({ args, options, allowPositionals: true, tokens: true });
  } catch (error) {
    const { message } = error as Error;
    const unknown = /^Unknown option '([^']+)'/.exec(message)?.[1];
    const meant = unknown && nearMiss(unknown, Object.keys(options));
    throw new UsageError(unknown ? `${unknown} is not an option.${meant ? ` Did you mean --${meant}?` : ''}` : message);
  }
  const extra = parsed.positionals[mostPositionals];
  if (extra !== undefined) throw new UsageError(`"${extra}" was not expected.`);
  // An unset shell variable gives an empty value, and an empty host would mean every interface.
  const empty = Object.entries(parsed.values).find(([, value]) => value === '');
  if (empty) throw new UsageError(`--${empty[0]} must not be empty.`);
  return parsed;
}

export function parsePort(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`--port must be a number from 0 to 65535, not "${text}".`);
}

const UNIT_MS: Record<string, number> = { s: 1e3, m: 60e3, h: 3600e3, d: 86_400e3, w: 7 * 86_400e3, y: 365 * 86_400e3 };

/** Reads a length of time such as `90s` or `30d`, in milliseconds. */
export function parseDuration(text: string): number | undefined {
  const [, count, unit = ''] = /^(\d{1,9}(?:\.\d+)?)([smhdwy])$/.exec(text) ?? [];
  return count === undefined ? undefined : Math.round(Number(count) * (UNIT_MS[unit] ?? 0));
}

export function parseIdleExit(text: string | undefined): number | undefined {
  const ms = text === undefined ? undefined : parseDuration(text);
  if (text !== undefined && !ms) throw new UsageError(`--idle-exit must be a time such as 90s or 10m, not "${text}".`);
  return ms;
}

/** Resolves at the first signal to stop. Later ones are ignored: ending early would leave child processes behind. */
export function whenSignalled(): Promise<string> {
  return new Promise((stop) => {
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stop(`it got ${signal}`));
  });
}
