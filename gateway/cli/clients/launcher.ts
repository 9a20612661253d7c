// Homebrew, nvm, fnm, Volta and their like keep each release of Node in a folder of its own, which an upgrade removes.
import { chmodSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { platformFolders } from '../../config/locations.js';
import { replaceFile } from '../editing/edited-file.js';
import { PROGRAM } from '../program.js';
import { shellWord } from '../shell-word.js';

const VERSIONED = /(?<!\d)\d{1,9}\.\d{1,9}\.\d[^\\/]{0,64}(?=[\\/])|fnm_multishells/;
const LEAST_NODE = 20;

export interface Launcher {
  /** The words that run `toolbay`. */
  words: string[];
  /** Writes the script that they need, unless it is there already. */
  writeScript?(): void;
  /** Whether they will stop working at an upgrade all the same. */
  isFragile?: boolean;
}

/** A path to this Node that has no version in it, and so survives an upgrade. */
function stableNode(): string | undefined {
  const node = process.execPath;
  const linked = node.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return [linked, ...onPath.map((folder) => join(folder, basename(node)))].find(
    (path) => !VERSIONED.test(path) && existsSync(path) && realpathSync(path) === realpathSync(node),
  );
}

/** A shell pattern for the same path in any version. */
function inAnyVersion(path: string): string {
  return path.split(new RegExp(VERSIONED, 'g')).map(shellWord).join('*');
}

function scriptFor(node: string): string {
  return `#!/bin/sh
# Written by "toolbay connect". It starts Toolbay with the Node of that day or, once that is gone, with another.
node=${shellWord(node)}
program=${shellWord(PROGRAM)}
if [ ! -x "$node" ]; then
  node=
  for other in ${inAnyVersion(node)} "$(command -v node)"; do
    if "$other" -e 'process.exit(+(parseInt(process.versions.node) < ${LEAST_NODE}))' </dev/null 2>/dev/null; then node=$other; fi
  done
  # The entry's PATH may name only the folder that is gone, and servers need npx.
  [ -n "$node" ] && export PATH="$PATH:\${node%/*}"
fi
if [ ! -f "$program" ]; then
  program=
  for other in ${inAnyVersion(PROGRAM)} "$(command -v toolbay)"; do
    if [ -f "$other" ] && [ "$other" != "$0" ]; then program=$other; fi
  done
fi
if [ -z "$node" ] || [ -z "$program" ]; then
  echo 'Node or Toolbay is gone. Install it, and run "toolbay connect" again.' >&2
  exit 127
fi
case $program in
  *.js) exec "$node" "$program" "$@" ;;
  *) exec "$program" "$@" ;;
esac
`;
}

export function chooseLauncher(): Launcher {
  const stable = stableNode();
  const node = stable ?? process.execPath;
  if (stable && !VERSIONED.test(PROGRAM)) return { words: [stable, PROGRAM] };
  // Clients start commands with no shell, which on Windows rules out a script.
  if (process.platform === 'win32') return { words: [node, PROGRAM], isFragile: true };
  const file = join(platformFolders().config, 'bin', 'toolbay');
  const text = scriptFor(node);
  function writeScript(): void {
    if (existsSync(file) && readFileSync(file, 'utf8') === text) return;
    replaceFile(file, text);
    chmodSync(file, 0o700);
  }
  return { words: [file], writeScript };
}
