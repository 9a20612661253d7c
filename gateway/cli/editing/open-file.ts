import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { syntaxOf } from '../../config/file/document.js';
import { readTextFile } from '../../config/file/text-file.js';
import type { Draft } from './draft.js';
import { EditedFile } from './edited-file.js';
import { JsonDraft } from './json-draft.js';
import { TomlDraft } from './toml-draft.js';

/**
 * Opens a JSON or TOML file, which need not exist yet. `content` is for a file that will have been created with those
 * bytes by the time that it is saved.
 */
export function openDraft(file: string, content?: Buffer): Draft {
  const stored = content || existsSync(file) ? readTextFile(file, content) : undefined;
  const text = stored?.text ?? '';
  const syntax = syntaxOf(file, text);
  if (syntax === 'yaml') throw new Error(`${file} is YAML, which Toolbay reads but does not write. Edit it by hand.`);
  return new (syntax === 'toml' ? TomlDraft : JsonDraft)(file, text, stored);
}

/** Also opens Markdown, which is edited as plain text. */
export function openFile(file: string): EditedFile {
  if (extname(file) !== '.md') return openDraft(file);
  const stored = existsSync(file) ? readTextFile(file) : undefined;
  return new EditedFile(file, stored?.text ?? '', stored);
}
