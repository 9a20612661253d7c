import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { SharedFolder } from '../shared-folder.js';
import { withServer } from './mcp-json.js';

/** Not "toolbay", which is the entry that `toolbay connect` makes for a gateway. */
const SERVER_NAME = 'toolbay-viewer';
const REGISTERED = 'registered.json';
const MAX_FILE_MIB = 4;

export interface Registration {
  /** The mcp.json. */
  file: string;
  /** The bundled stdio server. */
  server: string;
  version: string;
}

function readText(file: string): string {
  const stats = fs.statSync(file);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > MAX_FILE_MIB * 1024 * 1024) throw new Error(`it is larger than ${MAX_FILE_MIB} MiB`);
  const bytes = fs.readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not saved as UTF-8');
  return bytes.toString();
}

/** A reader sees the old text or the new, never a part. A link stays a link, and the mode stays. */
function edit(file: string, change: (text: string) => string): void {
  if (!isAbsolute(file)) throw new Error('"toolbay.mcpJson" must be an absolute path');
  const exists = fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  const target = exists ? fs.realpathSync(file) : file;
  const before = exists ? readText(target) : '';
  const after = change(before);
  if (after === before) return;
  const mode = exists ? fs.statSync(target).mode : 0o600;
  if (!(mode & 0o200)) throw new Error('it is read-only');
  const draft = `${target}.${randomUUID()}.tmp`;
  fs.mkdirSync(dirname(target), { recursive: true });
  try {
    fs.writeFileSync(draft, after, { mode: 0o600, flush: true });
    fs.chmodSync(draft, mode);
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Throws, with the cause, and leaves the file as it was when it cannot be edited. */
export function register(shared: SharedFolder, registration: Registration): void {
  const { file, server } = registration;
  // The editor's own program runs the server, so that the user needs no Node.
  const launch = { command: process.execPath, args: [server, shared.path], env: { ELECTRON_RUN_AS_NODE: '1' } };
  try {
    edit(file, (text) => withServer(text, SERVER_NAME, launch));
  } catch (error) {
    throw new Error(`Toolbay did not register its server, and left ${file} as it is: ${(error as Error).message}.`);
  }
  shared.write(REGISTERED, { ...registration, command: launch.command });
}

/** So an entry that the user has edited or removed stays that way until there is something new to register. */
export function isRegistered(shared: SharedFolder, registration: Registration): boolean {
  return isDeepStrictEqual(shared.read(REGISTERED), { ...registration, command: process.execPath });
}
