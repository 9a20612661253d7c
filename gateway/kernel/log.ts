export type LogLevel = 'info' | 'warn' | 'error';

/** Where the gateway reports. Fields never hold a secret. */
export type Log = (level: LogLevel, message: string, fields?: Record<string, unknown>) => void;

/** One JSON object a line, on stderr, so that stdout stays free for a command's own output. */
export const logToStderr: Log = (level, message, fields) => {
  process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), level, message, ...fields })}\n`);
};
