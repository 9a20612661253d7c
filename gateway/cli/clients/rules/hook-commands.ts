// A hook is handed the tool's name, and a script that compares it stops working when that name changes.
import { dirname, resolve } from 'node:path';
import { isJsonObject } from '../../../../core/json.js';
import { statsOf } from '../../../config/file/text-file.js';
import { valueAt } from '../../../config/value-at.js';
import type { Layer, Settings } from './settings.js';

/** Programs whose result does not depend on their input. */
const HARMLESS = /^(:|true|false|exit|echo|printf|cat|tee|touch|mkdir|date|sleep|say|afplay|paplay|notify-send)$/;
/** Keys that give a hook more to run, or something else on one platform. */
const OTHER_COMMANDS = ['args', 'bash', 'powershell', 'linux', 'osx', 'windows', 'commandWindows'];
const LARGEST_SCRIPT_BYTES = 1024 * 1024;

/** Whether a hook plainly does the same whatever the tool is called. In doubt, false. */
export function ignoresToolName(hook: unknown): boolean {
  const { type = 'command', command, ...rest } = isJsonObject(hook) ? hook : {};
  if (type !== 'command' || typeof command !== 'string' || OTHER_COMMANDS.some((key) => key in rest)) return false;
  const unquoted = command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, (part) =>
    part.startsWith('"') && /`|\$\(|\$\{?\w*TOOL/.test(part) ? '`' : '_',
  );
  if (/[`'"(]|\$\{?\w*TOOL/.test(unquoted)) return false;
  const commands = unquoted.replace(/\d?>&\d|&>/g, '>').split(/[;&|\n]+/);
  // What `cat` prints is the hook's answer, so it counts only when it writes to a file.
  return commands.every((line) => {
    const [program] = line.trim().split(/[\s>]/);
    return !program
      ? line.trim() === ''
      : HARMLESS.test(program) && (!/^(cat|tee)$/.test(program) || line.includes('>'));
  });
}

/** Whether a hook, or a script that its command line names, has this text in it. */
export function mentions(hook: unknown, text: string, layer: Layer, settings: Settings): boolean {
  const written = JSON.stringify(hook);
  if (written.includes(text)) return true;
  const project = settings.project ?? settings.home;
  const words = ['command', ...OTHER_COMMANDS]
    .flatMap((key) => valueAt(hook, [key]))
    .flatMap((part) => String(part ?? '').match(/(?:"[^"]*"|'[^']*'|[^\s;&|])+/g) ?? []);
  return words.some((word) => {
    const path = word
      .replace(/["']/g, '')
      .replace(/^(~|\$\{?HOME\}?)/, () => settings.home)
      .replace(/\$\{?\w+_PROJECT_DIR\}?/, () => project)
      .replace(/\$\{?\w+_PLUGIN_ROOT\}?/, () => dirname(dirname(layer.file)));
    const file = resolve(project, path);
    const stats = statsOf(file);
    if (!stats?.isFile() || stats.size > LARGEST_SCRIPT_BYTES) return false;
    try {
      return settings.text(file)?.includes(text);
    } catch {
      // It is a binary file.
      return false;
    }
  });
}
