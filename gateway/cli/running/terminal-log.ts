import type { Log, LogLevel } from '../../log.js';

/** The message, then each field on a line of its own. */
export function formatForTerminal(level: LogLevel, message: string, fields: Record<string, unknown> = {}): string {
  const details = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  // A server's own words can be in an entry. They must not steer the terminal, or pass for another entry.
  return [`${level}: ${message}`, ...details]
    .map((part) => part.replace(/[^\P{Cc}\n]/gu, ' ').replaceAll('\n', '\n    '))
    .join('\n  ');
}

export const logToTerminal: Log = (...entry) => console.error(formatForTerminal(...entry));
