import { isDeepStrictEqual } from 'node:util';
import { isJsonObject } from '../../../../core/json.js';
import { type Path, startsWith, valueAt } from '../../../config/value-at.js';
import type { Draft } from '../../editing/draft.js';
import type { EditedFile } from '../../editing/edited-file.js';
import { gatewayOptions } from '../own-entries.js';

/** A `value` is a property that was added, replaced or removed. An `item` was added to the list at `path`. */
export interface DataChange {
  kind: 'value' | 'item';
  path: Path;
  /** A property's text from before. None means that it was added. */
  before?: string;
  /** None means that it was removed. */
  after?: unknown;
  /** How much of `path` was there before. */
  depth?: number;
}

/** A passage of a file that is no JSON or TOML. */
interface TextChange {
  kind: 'text';
  before: string;
  after: string;
}

export type Edit = DataChange | TextChange;

/** An edit, with the clients' files whose connection needs it. It is taken back when the last of those is undone. */
export type Change = Edit & { sources: string[] };

/** Compares values as they are once written, without a parser's own prototypes. */
export function isSameValue(a: unknown, b: unknown): boolean {
  const plain = (value: unknown): unknown =>
    value === undefined
      ? value
      : JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? Number(part) : part)));
  return isDeepStrictEqual(plain(a), plain(b));
}

/** Finds a change in a list again, after items have been added or removed before it. */
function pathNow(root: unknown, { path, after }: DataChange): Path {
  const at = path.findIndex((key) => typeof key === 'number');
  const list = at < 0 || isSameValue(valueAt(root, path), after) ? undefined : valueAt(root, path.slice(0, at));
  const index = Array.isArray(list)
    ? list.findIndex((item) => isSameValue(valueAt(item, path.slice(at + 1)), after))
    : -1;
  return index < 0 ? path : path.with(at, index);
}

/** Removes the lists and objects that were made only to hold what is gone now. */
function prune(draft: Draft, path: Path, depth: number): void {
  for (let length = path.length; length > depth; length--) {
    const value = valueAt(draft.root, path.slice(0, length));
    if (typeof value === 'object' && value && Object.keys(value).length === 0) draft.remove(path.slice(0, length));
  }
}

function revertOne(draft: Draft, change: DataChange): boolean {
  const path = pathNow(draft.root, change);
  const { after, depth = path.length } = change;
  const now = valueAt(draft.root, path);
  if (change.kind === 'item') {
    const index = Array.isArray(now) ? now.findLastIndex((item) => isSameValue(item, after)) : -1;
    if (index >= 0) draft.remove([...path, index]);
  } else if (now === undefined && after !== undefined) {
    // The user has removed it since, so the value that it replaced is not restored either.
  } else if (!isSameValue(now, after) && !(isJsonObject(now) && gatewayOptions(now))) {
    return after === undefined;
  } else if (change.before === undefined) draft.remove(path);
  else draft.set(path, change.before);
  prune(draft, path, depth);
  return true;
}

function revertAll(draft: EditedFile, changes: readonly Change[]): Change[] {
  return changes.toReversed().filter((change) => {
    if (change.kind !== 'text') return !revertOne(draft as Draft, change);
    const isThere = draft.text.includes(change.after);
    draft.text = draft.text.replace(change.after, () => change.before);
    return !isThere && !draft.text.includes(change.before);
  });
}

/** Takes changes back in a file that may have been edited since, and keeps those edits. Gives the changes that stay. */
export function revert(draft: EditedFile, changes: readonly Change[]): Change[] {
  const { text } = draft;
  const kept = revertAll(draft, changes).filter(
    (change) => change.kind === 'text' || valueAt((draft as Draft).root, change.path) !== undefined,
  );
  const isInKept = (change: Change): boolean =>
    change.kind !== 'text' && kept.some((other) => other.kind !== 'text' && startsWith(change.path, other.path));
  if (!changes.some((change) => isInKept(change) && !kept.includes(change))) return kept;
  // A server that stays keeps the restrictions that were added to it.
  draft.text = text;
  const others = changes.filter((change) => !isInKept(change));
  revertAll(draft, others);
  return kept;
}
