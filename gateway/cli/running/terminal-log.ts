import type { Log, LogLevel } from '../../kernel/log.js';

/** Text from a server must not control the terminal. Line breaks stay. */
export function withoutControls(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ');
}

/** The message, then each field on a line of its own. */
export function formatForTerminal(level: LogLevel, message: string, fields: Record<string, unknown> = {}): string {
  const details = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  // An entry may hold text from a server. Its lines are indented, so that they cannot look like another entry.
  return [`${level}: ${message}`, ...details]
    .map((part) => withoutControls(part).replaceAll('\n', '\n    '))
    .join('\n  ');
}

export const logToTerminal: Log = (...entry) => console.error(formatForTerminal(...entry));
