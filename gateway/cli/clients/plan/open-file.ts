import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { type DecodedText, readTextFile } from '../../../config/file/text-file.js';
import { EditedFile } from '../../editing/edited-file.js';

/** A Markdown file while it is being edited. */
class TextFile {
  readonly original: Buffer | undefined;
  text: string;
  private readonly decoded: DecodedText;

  constructor(readonly file: string) {
    const exists = existsSync(file);
    const { bytes, ...decoded } = readTextFile(file, exists ? undefined : Buffer.alloc(0));
    this.original = exists ? bytes : undefined;
    this.decoded = decoded;
    this.text = this.decoded.text;
  }

  get isEdited(): boolean {
    return this.text !== this.decoded.text;
  }

  get bytes(): Buffer {
    return this.decoded.encode(this.text);
  }
}

export type OpenFile = EditedFile | TextFile;

export function openFile(file: string): OpenFile {
  return extname(file) === '.md' ? new TextFile(file) : new EditedFile(file);
}
