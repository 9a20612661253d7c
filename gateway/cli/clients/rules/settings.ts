import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { extname, join } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { readDocument } from '../../../config/file/document.js';
import { parseJsonText } from '../../../config/file/json-text.js';
import type { Variables } from '../../../config/file/resolver.js';
import { decodeText, readBytes, statsOf } from '../../../config/file/text-file.js';
import { foldersUpFrom, repositoryOf } from '../../../config/project-folders.js';

/** One file of a client's settings. */
export interface LayerFile {
  file: string;
  /** A project's files are `personal` or the `team`'s. `managed` ones are an administrator's or a plugin's. */
  scope: 'user' | 'managed' | 'personal' | 'team';
  /** Where a rule of this file can be written under its new name, if anywhere. */
  rewriteFile?: string;
}

/** Such a file with its content. */
export interface Layer extends LayerFile {
  root: JsonObject;
}

export class UnreadableSettings extends Error {}

/** From the root of the repository down to a folder in it. */
export function foldersInRepository(folder: string, otherwise: string[] = [folder]): string[] {
  const folders = foldersUpFrom(folder);
  const root = repositoryOf(folder);
  return (root === undefined ? otherwise : folders.slice(0, folders.indexOf(root) + 1)).toReversed();
}

/** The files with an extension in a folder, and `depth` levels below it. */
export function filesIn(folder: string, extensions: string[], depth = 0): string[] {
  if (!statsOf(folder)?.isDirectory()) return [];
  let names: string[];
  try {
    names = readdirSync(folder).sort();
  } catch (error) {
    throw new UnreadableSettings(`${folder} cannot be read: ${(error as NodeJS.ErrnoException).code}.`);
  }
  return names.flatMap((name) => {
    const path = join(folder, name);
    if (statsOf(path)?.isFile()) return extensions.includes(extname(name)) ? [path] : [];
    return depth > 0 && name !== 'node_modules' ? filesIn(path, extensions, depth - 1) : [];
  });
}

/** Reads a client's settings as they are on disk for one project, or for none. Each file is read once. */
export class Settings {
  constructor(
    readonly env: Variables,
    readonly project?: string,
    private readonly known = new Map<string, unknown>(),
  ) {}

  get home(): string {
    return this.env[process.platform === 'win32' ? 'USERPROFILE' : 'HOME'] || homedir();
  }

  in(project: string | undefined): Settings {
    return new Settings(this.env, project, this.known);
  }

  /** Each server is looked up in each project, so what does not depend on those is worked out once. */
  once<T>(key: string, find: () => T): T {
    if (!this.known.has(key)) this.known.set(key, find());
    return this.known.get(key) as T;
  }

  /** Undefined when there is no such file. */
  text(file: string): string | undefined {
    return this.once(`text ${file}`, () => {
      try {
        return decodeText(readBytes(file)).text;
      } catch (error) {
        const { message } = error as Error;
        if (message === 'does not exist') return undefined;
        throw new UnreadableSettings(`${file} ${message}.`);
      }
    });
  }

  /** Empty when there is no such file. */
  root(file: string): Promise<JsonObject> {
    return this.once(`root ${file}`, async () => {
      const text = this.text(file)?.trim() || '{}';
      let value: unknown;
      try {
        // Claude Code's file may have megabytes, and no place in it is needed unless it is wrong.
        value = JSON.parse(text);
      } catch {
        ({ value } = await readDocument(file).catch((error: Error) => {
          throw new UnreadableSettings(error.message);
        }));
      }
      return isJsonObject(value) ? value : {};
    });
  }

  /** For a file that holds only servers. A broken one counts as empty, as it does for the client; no rule is lost. */
  servers(file: string): Promise<JsonObject> {
    return this.root(file).catch(() => ({}));
  }

  /** Settings that are JSON in an environment variable. */
  inVariable(name: string, text: string): Layer {
    try {
      const { value } = parseJsonText(name, text);
      return { file: `$${name}`, scope: 'managed', root: isJsonObject(value) ? value : {} };
    } catch (error) {
      throw new UnreadableSettings((error as Error).message);
    }
  }

  /** A file is listed once, so the home folder's settings are not taken for a project's too. */
  async layers(sources: LayerFile[]): Promise<Layer[]> {
    const users = sources.filter(({ scope }) => scope === 'user').map(({ file }) => file);
    const kept = sources
      .filter(({ file, scope }) => scope === 'user' || !users.includes(file))
      .filter(({ file }, index, all) => all.findIndex((other) => other.file === file) === index);
    return Promise.all(kept.map(async (source) => ({ ...source, root: await this.root(source.file) })));
  }
}

/** A file whose rules are rewritten in the same file. */
export function editable(file: string, scope: Layer['scope']): LayerFile {
  return { file, scope, rewriteFile: file };
}

/** The editable file at a path in the project, if there is a project. */
export function inProject({ project }: Settings, ...path: string[]): LayerFile[] {
  return project === undefined ? [] : [editable(join(project, ...path), 'team')];
}

/** The editable files with an extension in a folder. */
export function editableIn(folder: string, extension: string, scope: Layer['scope'], depth = 0): LayerFile[] {
  return filesIn(folder, [extension], depth).map((file) => editable(file, scope));
}

export function managed(file: string): LayerFile {
  return { file, scope: 'managed' };
}

/** The one of three values that is for this platform. */
export function onPlatform<T>(values: { darwin: T; win32: T; other: T }): T {
  return process.platform === 'darwin' || process.platform === 'win32' ? values[process.platform] : values.other;
}
