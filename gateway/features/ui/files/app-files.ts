import { type FSWatcher, watch } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../../../kernel/errors.js';
import { UI_LIMITS } from '../limits.js';
import type { FileChange } from '../worker/messages.js';
import type { Folder } from './folder.js';

/** An editor saves in several steps. */
const SETTLE_MS = 40;
const PLACES: [folder: string, names: RegExp][] = [
  ['viewdefs', /\.html$/],
  ['lua', /\.lua$/],
  ['themes', /\.css$/],
];

export interface Scan {
  changes: FileChange[];
  /** Those that the scan before it did not find. */
  problems: string[];
}

/** The Lua, views and themes of a base folder, as last read. */
export class AppFiles {
  private readonly files = new Map<string, { stamp: string; text: string }>();
  private readonly watchers = new Map<string, FSWatcher>();
  private problems: string[] = [];
  private timer?: NodeJS.Timeout;
  private isClosed = false;

  constructor(
    private readonly base: Folder,
    private readonly onTouched: () => void,
  ) {}

  get all(): Scan {
    return { changes: [...this.files].map(([path, { text }]) => [path, text]), problems: this.problems };
  }

  /** Not to be called again before it has resolved. */
  async scan(): Promise<Scan> {
    const problems: string[] = [];
    const changes: FileChange[] = [];
    const present = new Set<string>();
    let bytes = 0;
    for (const path of await this.findPaths(problems)) {
      try {
        const stamp = await this.base.stamp(path);
        const known = this.files.get(path);
        const text = stamp && (known?.stamp === stamp ? known.text : await this.base.read(path));
        if (!stamp || text === undefined) continue;
        bytes += Buffer.byteLength(text);
        if (bytes > UI_LIMITS.allFilesBytes || present.size >= UI_LIMITS.files) {
          const limit = `${UI_LIMITS.files} files and ${UI_LIMITS.allFilesBytes} bytes`;
          problems.push(`${path} and those after it are not loaded: the limit is ${limit}.`);
          break;
        }
        present.add(path);
        this.files.set(path, { stamp, text });
        if (text !== known?.text) changes.push([path, text]);
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    for (const path of this.files.keys()) if (!present.has(path) && this.files.delete(path)) changes.push([path, null]);
    const known = this.problems;
    this.problems = problems;
    return { changes, problems: problems.filter((problem) => !known.includes(problem)) };
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private async findPaths(problems: string[]): Promise<string[]> {
    const stale = new Set(this.watchers.keys());
    const list = async (folder: string): Promise<string[]> => {
      try {
        // Watched before it is read, so that no change falls between the two.
        this.watch(folder, await this.base.locate(folder));
        stale.delete(folder);
        return (await this.base.list(folder)).slice(0, UI_LIMITS.files + 1);
      } catch (error) {
        problems.push(messageOf(error));
        return [];
      }
    };
    await list('.');
    const apps = (await list('apps')).map((app): [string, RegExp] => [`apps/${app}`, /\.(?:lua|html)$/]);
    const paths: string[] = [];
    for (const [folder, names] of [...PLACES, ...apps]) {
      for (const name of await list(folder)) if (names.test(name)) paths.push(`${folder}/${name}`);
    }
    for (const folder of stale) this.unwatch(folder);
    return paths;
  }

  private watch(folder: string, path: string): void {
    if (this.isClosed || this.watchers.has(folder)) return;
    const touched = (event: string, name: string | null): void => {
      // A folder that is removed and made again needs a new watcher.
      if (event === 'rename' && name) this.unwatch(folder === '.' ? name : `${folder}/${name}`);
      // Nothing watches the base folder from above, but it tells of its own removal by its own name.
      if (event === 'rename' && name === basename(path)) this.unwatch(folder);
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        this.onTouched();
      }, SETTLE_MS).unref();
    };
    try {
      this.watchers.set(
        folder,
        watch(path, { persistent: false }, touched).on('error', () => this.unwatch(folder)),
      );
    } catch {
      // It is not there yet, or the system has no watchers left. Each call scans all the same.
    }
  }

  private unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }
}
