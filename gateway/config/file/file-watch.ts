import { statSync } from 'node:fs';

const POLL_MS = 250;

function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'absent';
  } catch {
    return 'unreadable';
  }
}

/**
 * Tells when a file differs from what was read. It polls, because `fs.watch` loses a file that an editor replaces,
 * and misses a swapped link or a change on a mounted volume.
 */
export class FileWatch {
  private readonly seen = new Map<string, string>();
  private timer?: NodeJS.Timeout;
  private stopped = false;

  /** Call it before reading the file, so that no change falls between the two. */
  readonly add = (file: string): void => {
    this.seen.set(file, stampOf(file));
  };

  /** `onChange` never runs twice at once, and only when the files have been still for one poll. */
  start(onChange: () => Promise<void>): void {
    let previous = '';
    const poll = async (): Promise<void> => {
      const current = [...this.seen.keys()].map(stampOf).join();
      if (current === previous && current !== [...this.seen.values()].join()) {
        for (const file of this.seen.keys()) this.add(file);
        await onChange();
      }
      previous = current;
      if (!this.stopped) this.timer = setTimeout(poll, POLL_MS).unref();
    };
    void poll();
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }
}
