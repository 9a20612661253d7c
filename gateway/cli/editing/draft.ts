import type { JsonObject } from '../../../core/json.js';
import type { Path } from '../../config/value-at.js';
import { EditedFile } from './edited-file.js';

/**
 * A file of structured data while it is being edited. Values go in and out as text in the file's own syntax, so that
 * their comments go with them: `set` and `append` take what `get` or `format` gave.
 */
export abstract class Draft extends EditedFile {
  protected readonly newline = /\r\n?|\n/.exec(this.text)?.[0] ?? '\n';

  abstract get root(): JsonObject;
  abstract format(value: unknown): string;
  abstract get(path: Path): string | undefined;
  /** Replaces a value or adds it, with the objects above it. */
  abstract set(path: Path, value: string): void;
  /** Adds to the end of a list, which need not exist yet. */
  abstract append(path: Path, value: string): void;
  /** Takes out a key or a list's item. The comments around it stay. */
  abstract remove(path: Path): void;

  /** The part of an offset's line that comes before it. */
  protected lineBefore(offset: number): string {
    const before = this.text.slice(0, offset);
    return before.slice(Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1);
  }

  protected splice(start: number, end: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
  }
}
