import { statSync } from 'node:fs';
import { pause } from '../../kernel/timing.js';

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
  private stopped = false;

  /** Call it before reading the file, so that no change falls between the two. */
  readonly add = (file: string): void => {
    this.seen.set(file, stampOf(file));
  };

  /** `onChange` never runs twice at once, and only when the files have been still for one poll. */
  async start(onChange: () => Promise<void>): Promise<void> {
    let previous = '';
    while (!this.stopped) {
      const current = [...this.seen.keys()].map(stampOf).join();
      if (current === previous && current !== [...this.seen.values()].join()) {
        for (const file of this.seen.keys()) this.add(file);
        await onChange();
      }
      previous = current;
      await pause(POLL_MS);
    }
  }

  stop(): void {
    this.stopped = true;
  }
}
