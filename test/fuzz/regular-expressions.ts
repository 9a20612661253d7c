// Every regular expression that the product's source holds as a literal, so a new one is tried as soon as it exists.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseAst } from 'rolldown/parseAst';
import type { Target } from './target.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const FOLDERS = ['core', 'gateway', 'elements', 'extensions'];
const CLASSES = { s: [' ', '\n'], d: ['1'], w: ['a', '_'], n: ['\n'], r: ['\r'], t: ['\t'], p: ['a', 'A', '\u0301'] };

/** Those that may cost the square of a long input, by the start of their source, and why they get no such input. */
const SPARED = {
  "from the operator's config or command line": [
    ...[String.raw`(\/mcp)?\/*$`, String.raw`(\/chat\/completions)?\/*$`, String.raw`(\/search)?\/*$`],
    ...[String.raw`\/+$`, String.raw`(?:\$\{[^}]*\}|`, String.raw`\$\{(input|command|config):`],
  ],
  'cut to 1,000 characters or fewer before': [
    ...[String.raw`\bmax_tokens\b`, String.raw`\bunsupported `, String.raw`(?<=^|[;\t\r\n])`],
    ...[String.raw` ?\(?\d+\)?$`, String.raw`^\w+:\/\/|\/.*$`, String.raw`\[[^\]=]*value`],
  ],
  'valid JSON only, as their parser is tried': [String.raw`("[^"\\]*(?:\\.`, String.raw`"[^"\\]*(?:\\.[^"\\]*)*":?`],
  "from the user's own page": [String.raw`((?:^|,)\s*)(\S*`],
  'what `ps` prints': [String.raw`(\d+) +(\d+)`],
};
const isSpared = (pattern: string) =>
  Object.values(SPARED).some((starts) => starts.some((start) => pattern.startsWith(start)));

function* literalsIn(node): Generator<{ pattern: string; flags: string }> {
  if (typeof node !== 'object' || node === null) return;
  if (node.regex) yield node.regex;
  for (const child of Object.values(node)) yield* literalsIn(child);
}

/** Each character that a pattern names, one of each class, and its runs of plain text. */
function piecesOf(pattern: string): string[] {
  const classes = [...pattern.matchAll(/\\([a-z])/g)].flatMap(([, name]) => CLASSES[name] ?? []);
  const plain = pattern.replace(/\\p\{.*?\}|\\[a-z]|\(\?<?[:=!]/gi, '|');
  const runs = (plain.match(/(?:\\.|[^\\|()[\]{}*+?^$.])+/g) ?? []).map((run) => run.replace(/\\(.)/g, '$1'));
  const marks = [...plain.replace(/\\(.)|[|()*+?^$[\]]/g, '$1')].filter((mark) => /\W/.test(mark));
  return [...new Set(['a', ...classes, ...runs, ...marks])];
}

export function regularExpressions(): Target[] {
  const files = FOLDERS.flatMap((folder) =>
    readdirSync(ROOT + folder, { recursive: true }).map((file) => `${folder}/${file}`),
  ).filter((file) => file.endsWith('.ts') && !/\.test\.ts$|test-support|node_modules/.test(file));
  return files.flatMap((file) =>
    [...literalsIn(parseAst(readFileSync(ROOT + file, 'utf8'), { lang: 'ts' }))]
      // With no unbounded repetition, each place in the input costs the same.
      .filter(({ pattern }) => /[*+]|,\}/.test(pattern))
      .map(({ pattern, flags }) => {
        const expression = new RegExp(pattern, flags);
        return {
          name: `${file} ${expression}`,
          pieces: piecesOf(pattern),
          longest: isSpared(pattern) ? 1000 : 2 ** 15,
          microseconds: 0.5,
          baseMs: isSpared(pattern) ? 100 : 5,
          read: (text) => text.replace(expression, ''),
        };
      }),
  );
}
