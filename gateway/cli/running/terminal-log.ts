import type { Log, LogLevel } from '../../kernel/log.js';

/** A server's own words must not steer the terminal. Line breaks stay. */
export function withoutControls(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ');
}

/** The message, then each field on a line of its own. */
export function formatForTerminal(level: LogLevel, message: string, fields: Record<string, unknown> = {}): string {
  const details = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  // A server's own words can be in an entry. They must not pass for another entry.
  return [`${level}: ${message}`, ...details]
    .map((part) => withoutControls(part).replaceAll('\n', '\n    '))
    .join('\n  ');
}

export const logToTerminal: Log = (...entry) => console.error(formatForTerminal(...entry));
