import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { ownValue } from '../value-at.js';
import { decodeText, readBytes, readTextFile, statsOf } from './text-file.js';

export type Variables = Readonly<Record<string, string | undefined>>;

const SETTINGS_FOLDERS = [
  '.vscode',
  '.cursor',
  '.gemini',
  '.codex',
  '.claude',
  '.windsurf',
  '.cline',
  '.roo',
  '.zed',
  '.opencode',
  '.copilot',
];

/** The folder that a config's relative paths start from: its own, or the project above an editor's folder. */
export function workspaceOf(file: string): string {
  const folder = dirname(resolve(file));
  return SETTINGS_FOLDERS.includes(basename(folder)) ? dirname(folder) : folder;
}

/** The placeholders whose values depend on where the config is. */
export function workspacePlaceholders(workspace: string): Record<string, string> {
  return {
    workspaceFolder: workspace,
    workspaceRoot: workspace,
    workspaceFolderBasename: basename(workspace),
    [`workspaceFolder:${basename(workspace)}`]: workspace,
    cwd: workspace,
    CLAUDE_PROJECT_DIR: workspace,
  };
}

const parseEnvFile = async (text: string): Promise<Record<string, string>> => (await import('dotenv')).parse(text);

/** Resolves what a config file can refer to: folders, variables and other files. */
export class Resolver {
  private readonly folders: Variables;
  private readonly dotEnvs: Variables[] = [];

  constructor(
    readonly file: string,
    private readonly env: Variables,
    /** Told of each file before it is read, whether or not it exists. */
    private readonly onRead: (file: string) => void = () => {},
    readonly workspace: string = workspaceOf(file),
    /** Where a command starts unless it has a `cwd`. */
    readonly startFolder: string = workspace,
  ) {
    this.folders = { ...workspacePlaceholders(this.workspace), userHome: homedir(), pathSeparator: sep, '/': sep };
  }

  async loadDotEnvs(): Promise<this> {
    for (const folder of new Set([dirname(resolve(this.file)), this.workspace])) {
      const file = join(folder, '.env');
      this.onRead(file);
      // Python's virtual environments are often folders of that name.
      const stats = statsOf(file);
      if (stats && !stats.isDirectory()) this.dotEnvs.push(await parseEnvFile(readTextFile(file).text));
    }
    return this;
  }

  /** For a server that runs in another folder, perhaps with a client's variables. The `.env` files still count. */
  inWorkspace(workspace: string, startFolder: string = workspace, env: Variables = this.env): Resolver {
    const moved = new Resolver(this.file, env, this.onRead, workspace, startFolder);
    moved.dotEnvs.push(...this.dotEnvs);
    return moved;
  }

  /** A placeholder that names a folder, and so is no secret. */
  folder(name: string): string | undefined {
    return ownValue(this.folders, name);
  }

  variable(name: string): string | undefined {
    return [this.env, ...this.dotEnvs].map((from) => ownValue(from, name)).find((value) => value !== undefined);
  }

  path(written: string, base: string = this.workspace): string {
    return resolve(base, written.replace(/^~(?=$|[\\/])/, homedir));
  }

  readText(path: string): string {
    const file = this.path(path);
    this.onRead(file);
    return decodeText(readBytes(file)).text;
  }

  async readEnvFile(path: string): Promise<Record<string, string>> {
    return parseEnvFile(this.readText(path));
  }
}
