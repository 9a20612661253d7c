import {
  chownSync,
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type { JsonObject } from '../../../core/json.js';
import { syntaxOf } from '../../config/file/document.js';
import { type DecodedText, readBytes, readTextFile } from '../../config/file/text-file.js';
import type { Path } from '../../config/value-at.js';
import type { Draft } from './draft.js';
import { JsonDraft } from './json-draft.js';
import { TomlDraft } from './toml-draft.js';

/**
 * A reader sees the old content or the new, never a part. A link stays a link, and the mode and owner stay.
 * `lastCheck` may throw, to leave the file as it is.
 */
export function replaceFile(file: string, content: Buffer | string, lastCheck?: () => void): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const stats = statSync(target, { throwIfNoEntry: false });
  const draft = `${target}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    const descriptor = openSync(draft, 'w', 0o600);
    writeFileSync(descriptor, content);
    if (stats) fchmodSync(descriptor, stats.mode);
    fsyncSync(descriptor);
    closeSync(descriptor);
    if (stats && process.getuid?.() === 0) chownSync(draft, stats.uid, stats.gid);
    lastCheck?.();
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new Error(`Cannot write ${file}: ${(error as Error).message}.`);
  }
}

/** A JSON or TOML file that is edited in memory and then saved in its own encoding. It need not exist yet. */
export class EditedFile implements Draft {
  readonly syntax: 'json' | 'toml';
  private readonly draft: Draft;
  private readonly unedited: string;
  /** Its bytes when it was opened. */
  readonly original: Buffer | undefined;
  private readonly decoded: DecodedText;

  /** `content` is for a file that will have been created with those bytes by the time that it is saved. */
  constructor(
    readonly file: string,
    content?: Buffer,
  ) {
    const exists = content !== undefined || existsSync(file);
    const { bytes, ...decoded } = readTextFile(file, exists ? content : Buffer.alloc(0));
    this.original = exists ? bytes : undefined;
    this.decoded = decoded;
    const syntax = syntaxOf(file, decoded.text);
    if (syntax === 'yaml') throw new Error(`${file} is YAML, which Toolbay reads but does not write. Edit it by hand.`);
    this.syntax = syntax;
    this.draft = new (syntax === 'toml' ? TomlDraft : JsonDraft)(file, decoded.text);
    this.unedited = this.text;
  }

  get text(): string {
    return this.draft.text;
  }

  set text(text: string) {
    this.draft.text = text;
  }

  get root(): JsonObject {
    return this.draft.root;
  }

  format(value: unknown): string {
    return this.draft.format(value);
  }

  get(path: Path): string | undefined {
    return this.draft.get(path);
  }

  set(path: Path, value: string): void {
    this.draft.set(path, value);
  }

  append(path: Path, value: string): void {
    this.draft.append(path, value);
  }

  remove(path: Path): void {
    this.draft.remove(path);
  }

  get isEdited(): boolean {
    return this.text !== this.unedited;
  }

  get bytes(): Buffer {
    return this.decoded.encode(this.text);
  }

  save(): void {
    if (!this.isEdited) return;
    // Checked just before the rename, since the write to disk is long enough for another command to save.
    replaceFile(this.file, this.bytes, () => {
      const now = existsSync(this.file) ? readBytes(this.file) : undefined;
      if (now && !this.original?.equals(now)) throw new Error('it changed while it was being edited. Run this again');
    });
  }
}
