import { pathToFileURL } from 'node:url';
import { messageOf } from '../kernel/errors.js';
import type { Hook } from './hook.js';

/** The default exports of `hookModules`. A gateway does not start without one, because it may be there to refuse calls. */
export async function loadHooks(paths: readonly string[]): Promise<Hook[]> {
  const hooks: Hook[] = [];
  for (const path of paths) {
    const module = await import(pathToFileURL(path).href).catch((cause: unknown) => {
      throw new Error(`hookModules: ${path} could not be loaded. ${messageOf(cause)}`, { cause });
    });
    if (typeof module.default !== 'function') {
      throw new TypeError(`hookModules: ${path} must have a function (call, next) as its default export.`);
    }
    hooks.push(module.default);
  }
  return hooks;
}
