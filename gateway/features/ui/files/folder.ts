import { constants } from 'node:fs';
import { lstat, mkdir, open, readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { decodeText } from '../../../config/file/text-file.js';
import { isWithin } from '../../../config/project-folders.js';
import { messageOf, quote } from '../../../kernel/errors.js';
import { UI_LIMITS } from '../limits.js';

const { O_APPEND, O_CREAT, O_NOFOLLOW = 0, O_NONBLOCK = 0, O_RDONLY, O_TRUNC, O_WRONLY } = constants;

const isMissing = (error: unknown): boolean => /^(?:ENOENT|ENOTDIR)$/.test(`${(error as { code?: string }).code}`);

/** Where a path leads once its links are followed, whether it exists or not. Undefined for a link to nowhere. */
async function followLinks(path: string): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!isMissing(error) || (await lstat(path).catch(() => undefined))) return undefined;
    const parent = await followLinks(dirname(path));
    return parent && join(parent, basename(path));
  }
}

function textOf(path: string, bytes: Buffer): string {
  try {
    return decodeText(bytes).text.replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new Error(`${path} ${messageOf(error)}.`);
  }
}

/** A folder under a root. Every path is checked at each use, with its links followed, and none may leave the root. */
export class Folder {
  private constructor(
    private readonly root: string,
    readonly path: string,
  ) {}

  static async root(path: string): Promise<Folder> {
    const real = await followLinks(resolve(path));
    if (!real) throw new Error("The folder in the gateway's ui.root cannot be reached.");
    return new Folder(real, real);
  }

  /** Its path from the root. */
  get name(): string {
    return relative(this.root, this.path).replaceAll(sep, '/') || '.';
  }

  async folder(path: string): Promise<Folder> {
    return new Folder(this.root, await this.locate(path));
  }

  async locate(path: string): Promise<string> {
    const real = path.includes('\0') ? undefined : await followLinks(resolve(this.path, path));
    if (real && isWithin(real, this.root)) return real;
    throw new Error(`${quote(path)} does not lead to a place under the root folder (ui.root). Name one like ".ui".`);
  }

  /** The names in a folder, in order. None when it is missing. */
  async list(path: string): Promise<string[]> {
    const names = await this.readIfPresent(path, (real) => readdir(real));
    return (names ?? []).filter((name) => !name.startsWith('.')).sort();
  }

  /** Changes whenever the file does. Undefined when there is no such file. */
  async versionOf(path: string): Promise<string | undefined> {
    const stats = await this.readIfPresent(path, (real) => stat(real));
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
  }

  /** A file's text, with no byte order mark and plain line ends. Undefined when it is missing. */
  read(path: string): Promise<string | undefined> {
    return this.readIfPresent(path, async (real) => {
      const file = await open(real, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      try {
        const stats = await file.stat();
        if (!stats.isFile()) throw new Error(`${path} is not a file.`);
        if (stats.size > UI_LIMITS.fileBytes) throw new Error(`${path} is larger than ${UI_LIMITS.fileBytes} bytes.`);
        return textOf(path, await file.readFile());
      } finally {
        await file.close();
      }
    });
  }

  async write(path: string, text: string, how: 'replace' | 'append' = 'replace'): Promise<void> {
    const real = await this.locate(path);
    try {
      await mkdir(dirname(real), { recursive: true });
      const file = await open(
        real,
        O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | (how === 'append' ? O_APPEND : O_TRUNC),
      );
      await file.writeFile(text).finally(() => file.close());
    } catch (error) {
      throw this.explain(path, 'written', error);
    }
  }

  private async readIfPresent<Result>(
    path: string,
    work: (real: string) => Promise<Result>,
  ): Promise<Result | undefined> {
    try {
      return await work(await this.locate(path));
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw this.explain(path, 'read', error);
    }
  }

  /** Replaces Node's message, which would reveal the path on the server. */
  private explain(path: string, verb: string, error: unknown): unknown {
    const { code } = error as NodeJS.ErrnoException;
    const hint =
      code === 'EACCES' || code === 'EROFS' ? " The gateway's ui.root must be a folder that it may use." : '';
    return code ? new Error(`${this.name}/${path} cannot be ${verb} (${code}).${hint}`) : error;
  }
}
