import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { ClientWindow } from './client-window.js';

export function realFolder(folder: string): string {
  try {
    return realpathSync.native(folder);
  } catch {
    return resolve(folder);
  }
}

/** Whether `path` is `folder` itself, or is inside it. */
export function isWithin(path: string, folder: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}

/** A folder and those above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

export function repositoryOf(folder: string): string | undefined {
  return foldersUpFrom(folder).find((above) => existsSync(join(above, '.git')));
}

/** The checkout that a git worktree was added from. For any other root of a repository, that root. */
export function mainCheckoutOf(root: string): string {
  try {
    const gitFolder = /^gitdir: (.*)[\\/]worktrees[\\/]/.exec(readFileSync(join(root, '.git'), 'utf8'))?.[1];
    return gitFolder && basename(gitFolder) === '.git' ? realFolder(dirname(resolve(root, gitFolder))) : root;
  } catch {
    return root;
  }
}

/**
 * Where a window has a project, or undefined if it is not in it. Claude Code gives a git worktree the servers of the
 * checkout that it was added from, and there the project is the worktree's own copy.
 */
export function projectSeenFrom(window: Pick<ClientWindow, 'client' | 'project'>, project: string): string | undefined {
  const [here, there] = [realFolder(window.project), realFolder(project)];
  const root = window.client === 'claude-code' ? repositoryOf(here) : undefined;
  const main = root && mainCheckoutOf(root);
  const copy = root && main && main !== root && isWithin(there, main) ? join(root, relative(main, there)) : undefined;
  if (copy && isWithin(here, copy)) return copy;
  return isWithin(here, there) ? project : undefined;
}
