// What the editor's windows and the stdio servers know of each other: small files in the extension's storage folder.
import { randomUUID } from 'node:crypto';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  unwatchFile,
  watchFile,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Tool } from 'toolbay/page';

const WATCH_EVERY_MS = 300;
const TOOLS = 'tools.json';
const SWITCHES = 'switches.json';
const WINDOWS = 'windows';

export type ListedTool = Pick<Tool, 'name' | 'title' | 'description' | 'inputSchema' | 'annotations'>;

export interface WindowRecord {
  id: string;
  /** Of the window's extension host. */
  pid: number;
  port: number;
  token: string;
  /** Its workspace folders. */
  folders: string[];
  focusedAt: number;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

export class SharedFolder {
  constructor(readonly path: string) {}

  /** Every tool, on or off. It outlives the windows, so a client that starts before the editor has its list. */
  get tools(): ListedTool[] {
    const tools = this.read(TOOLS);
    return Array.isArray(tools) ? tools : [];
  }
  set tools(tools: readonly ListedTool[]) {
    const listed = tools.map(({ name, title, description, inputSchema, annotations }) => {
      return { name, title, description, inputSchema, annotations };
    });
    if (JSON.stringify(listed) !== JSON.stringify(this.tools)) this.write(TOOLS, listed);
  }

  /** The names of the tools that are off. If the file is damaged all are, rather than any coming on by itself. */
  get off(): string[] {
    const off = this.read(SWITCHES, []);
    return Array.isArray(off) ? off : this.tools.map(({ name }) => name);
  }
  set off(names: string[]) {
    this.write(SWITCHES, names);
  }

  /** Calls `listener` at each change to the tools or their switches, until the returned function is called. */
  watch(listener: () => void): () => void {
    const files = [TOOLS, SWITCHES].map((file) => join(this.path, file));
    // Node also reports, once, a file that has never existed.
    const compare = (now: Stats, before: Stats): unknown => (now.mtimeMs || before.mtimeMs) && listener();
    // Polled, because `fs.watch` needs the folder to exist and is silent on some network drives.
    for (const file of files) watchFile(file, { persistent: false, interval: WATCH_EVERY_MS }, compare);
    return () => {
      for (const file of files) unwatchFile(file, compare);
    };
  }

  /** The open windows. Clears away the records of those that crashed. */
  findWindows(): WindowRecord[] {
    mkdirSync(join(this.path, WINDOWS), { recursive: true, mode: 0o700 });
    return readdirSync(join(this.path, WINDOWS))
      .filter((file) => file.endsWith('.json'))
      .flatMap((file) => {
        const window = this.read(join(WINDOWS, file)) as WindowRecord | undefined;
        if (window && Array.isArray(window.folders) && isRunning(window.pid)) return window;
        rmSync(join(this.path, WINDOWS, file), { force: true });
        return [];
      });
  }

  putWindow(window: WindowRecord): void {
    this.write(join(WINDOWS, `${window.id}.json`), window);
  }

  removeWindow({ id }: WindowRecord): void {
    rmSync(join(this.path, WINDOWS, `${id}.json`), { force: true });
  }

  /** Undefined when the file is damaged. */
  read(file: string, whenMissing?: unknown): unknown {
    try {
      return JSON.parse(readFileSync(join(this.path, file), 'utf8'));
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'ENOENT' ? whenMissing : undefined;
    }
  }

  /** Only this user can read the file, and never a part of it. */
  write(file: string, value: unknown): void {
    const target = join(this.path, file);
    const draft = `${target}.${randomUUID()}.tmp`;
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify(value), { mode: 0o600 });
    renameSync(draft, target);
  }
}
