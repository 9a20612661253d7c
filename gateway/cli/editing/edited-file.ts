import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { readBytes, type TextFile } from '../../config/file/text-file.js';

/**
 * A reader sees the old content or the new, never a part. A link stays a link, and the mode and owner stay.
 * `lastCheck` may throw, to leave the file as it is.
 */
export function replaceFile(file: string, content: Buffer | string, lastCheck?: () => void): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const stats = statSync(target, { throwIfNoEntry: false });
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(temporary, content, { mode: 0o600, flush: true });
    if (stats) chmodSync(temporary, stats.mode);
    if (stats && process.getuid?.() === 0) chownSync(temporary, stats.uid, stats.gid);
    lastCheck?.();
    renameSync(temporary, target);
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary);
    throw new Error(`Cannot write ${file}: ${(error as Error).message}.`);
  }
}

/** A text file that is edited in memory and then saved in its own encoding. */
export class EditedFile {
  protected unedited: string;

  /** Without `stored`, the file does not exist yet. */
  constructor(
    readonly file: string,
    public text: string,
    private readonly stored?: TextFile,
  ) {
    this.unedited = text;
  }

  /** Its bytes when it was opened. */
  get original(): Buffer | undefined {
    return this.stored?.bytes;
  }

  get isEdited(): boolean {
    return this.text !== this.unedited;
  }

  get bytes(): Buffer {
    return this.stored?.encode(this.text) ?? Buffer.from(this.text);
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
