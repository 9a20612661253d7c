import { Semaphore } from '../../../../core/queue.js';
import { UI_LIMITS } from '../limits.js';
import type { Folder } from './folder.js';

const PATHS = { printed: 'log/lua.log', problems: 'log/lua-err.log' } as const;
type Kind = keyof typeof PATHS;

/** What Lua printed, and what went wrong. A log that is full starts again. */
export class Logs {
  private readonly bytes = { printed: 0, problems: 0 };
  private unwrittenBytes = 0;
  private readonly mutex = new Semaphore(1);

  private constructor(private readonly base: Folder) {}

  static async open(base: Folder): Promise<Logs> {
    for (const path of Object.values(PATHS)) await base.write(path, '');
    return new Logs(base);
  }

  add(kind: Kind, session: string, lines: readonly string[]): void {
    if (lines.length === 0 || this.unwrittenBytes > UI_LIMITS.logBytes) return;
    const start = `${new Date().toISOString()} [${session}] `;
    // Control characters could command the terminal that shows the log, or forge another entry.
    const text = lines.map((line) => `${start}${line.replace(/[^\P{Cc}\t]/gu, ' ')}\n`).join('');
    const size = Buffer.byteLength(text);
    const isFull = this.bytes[kind] + size > UI_LIMITS.logBytes;
    this.bytes[kind] = (isFull ? 0 : this.bytes[kind]) + size;
    this.unwrittenBytes += size;
    void this.mutex.run(async () => {
      // The agent gets the same lines in its results, so a log that cannot be written loses nothing.
      await this.base.write(PATHS[kind], text, isFull ? 'replace' : 'append').catch(() => {});
      this.unwrittenBytes -= size;
    });
  }

  flush(): Promise<void> {
    return this.mutex.run(() => {});
  }
}
