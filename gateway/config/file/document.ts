import { extname } from 'node:path';
import { type Finding, formatFinding, MOST_SHOWN } from '../findings.js';
import type { Path } from '../value-at.js';
import { errorAt, type ParsedText, position } from './parsed-text.js';
import { readTextFile, statsOf } from './text-file.js';

export interface ConfigDocument extends ParsedText {
  guessedEncoding: boolean;
  /** `file:line:column`. */
  locate(path: Path, inKey?: boolean): string;
}

/** Each finding as a line. Finding its position takes a pass over the file, so only those that are shown get one. */
export function describeFindings(document: ConfigDocument, findings: readonly Finding[]): string[] {
  return findings.map((finding, index) =>
    index < MOST_SHOWN
      ? `${document.locate(finding.path, finding.inKey)}  ${formatFinding(finding)}`
      : formatFinding(finding),
  );
}

/** By the file's extension, or else by how its text starts. */
export function syntaxOf(file: string, text: string): 'json' | 'toml' | 'yaml' {
  const extension = extname(file).toLowerCase();
  if (extension.startsWith('.json')) return 'json';
  if (extension === '.toml') return 'toml';
  if (extension === '.yaml' || extension === '.yml') return 'yaml';
  return /^\s*([{/]|$)/.test(text) ? 'json' : 'toml';
}

/** Each parser loads only when a file needs it. */
const PARSERS = {
  json: async () => (await import('./json-text.js')).parseJsonText,
  toml: async () => (await import('./toml-text.js')).parseTomlText,
  yaml: async () => (await import('./yaml-text.js')).parseYamlText,
};

/** `content` takes the place of what the file holds. */
export async function readDocument(file: string, content?: Buffer): Promise<ConfigDocument> {
  const { text, guessed } = readTextFile(file, content);
  if (text.trim() === '') throw errorAt(file, text, 0, 'The file is empty. The least config is {}.');
  const fence = /^\s*(?=```)/.exec(text)?.[0];
  if (fence !== undefined) {
    throw errorAt(file, text, fence.length, 'This is a Markdown fence. Remove both lines of backticks.');
  }
  const parsed = await PARSERS[syntaxOf(file, text)]().then((parse) => parse(file, text));
  return {
    ...parsed,
    guessedEncoding: guessed,
    locate: (path, inKey) => position(file, text, parsed.offsetOf(path, inKey)),
  };
}

/** The content of a file that goes with the config. A broken one throws, because it may switch servers off. */
export async function readIfPresent(file: string, onRead?: (file: string) => void): Promise<unknown> {
  onRead?.(file);
  return statsOf(file)?.size ? (await readDocument(file)).value : undefined;
}
