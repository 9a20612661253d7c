import { type FSWatcher, watch } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../../../kernel/errors.js';
import { UI_LIMITS } from '../limits.js';
import type { Folder } from './folder.js';

/** An editor saves in several steps. */
const DEBOUNCE_MS = 40;
const SOURCE_FOLDERS: [folder: string, names: RegExp][] = [
  ['viewdefs', /\.html$/],
  ['lua', /\.lua$/],
  ['themes', /\.css$/],
];

/** A file's path under the base folder, and its text; null when it is gone. */
export type FileChange = [path: string, text: string | null];

export interface Scan {
  changes: FileChange[];
  /** Only those that are new since the last scan. */
  problems: string[];
}

/** The Lua, views and themes of a base folder, as last read. */
export class AppFiles {
  private readonly files = new Map<string, { version: string; text: string }>();
  private readonly watchers = new Map<string, FSWatcher>();
  private problems: string[] = [];
  private timer?: NodeJS.Timeout;
  private isClosed = false;

  constructor(
    private readonly base: Folder,
    private readonly onChange: () => void,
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
        const version = await this.base.versionOf(path);
        const known = this.files.get(path);
        const text = version && (known?.version === version ? known.text : await this.base.read(path));
        if (!version || text === undefined) continue;
        bytes += Buffer.byteLength(text);
        if (bytes > UI_LIMITS.allFilesBytes || present.size >= UI_LIMITS.files) {
          const limit = `${UI_LIMITS.files} files and ${UI_LIMITS.allFilesBytes} bytes`;
          problems.push(`${path} and those after it are not loaded: the limit is ${limit}.`);
          break;
        }
        present.add(path);
        this.files.set(path, { version, text });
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
    for (const [folder, names] of [...SOURCE_FOLDERS, ...apps]) {
      for (const name of await list(folder)) if (names.test(name)) paths.push(`${folder}/${name}`);
    }
    for (const folder of stale) this.unwatch(folder);
    return paths;
  }

  private watch(folder: string, path: string): void {
    if (this.isClosed || this.watchers.has(folder)) return;
    const handleChange = (event: string, name: string | null): void => {
      // A folder that is removed and made again needs a new watcher.
      if (event === 'rename' && name) this.unwatch(folder === '.' ? name : `${folder}/${name}`);
      // Nothing watches the base folder from above, but its own watcher reports its removal, under its own name.
      if (event === 'rename' && name === basename(path)) this.unwatch(folder);
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        this.onChange();
      }, DEBOUNCE_MS).unref();
    };
    try {
      this.watchers.set(
        folder,
        watch(path, { persistent: false }, handleChange).on('error', () => this.unwatch(folder)),
      );
    } catch {
      // It is not there yet, or the system has no watchers left. Each call still scans.
    }
  }

  private unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }
}
