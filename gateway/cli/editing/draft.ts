import type { JsonObject } from '../../../core/json.js';
import type { Path } from '../../config/value-at.js';

/**
 * A file's text while it is being edited. A number in a path is a position in a list. Values go in and out as text in
 * the file's own syntax, so that their comments go with them: `set` and `append` take what `get` or `format` gave.
 */
export interface Draft {
  readonly file: string;
  text: string;
  readonly root: JsonObject;
  format(value: unknown): string;
  get(path: Path): string | undefined;
  /** Replaces a value or adds it, with the objects above it. */
  set(path: Path, value: string): void;
  /** Adds to the end of a list, which need not exist yet. */
  append(path: Path, value: string): void;
  /** Takes out a key or a list's item. The comments around it stay. */
  remove(path: Path): void;
}
