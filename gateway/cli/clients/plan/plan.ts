import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { JsonObject } from '../../../../core/json.js';
import { decodeText } from '../../../config/file/text-file.js';
import { foldersUpFrom } from '../../../config/project-folders.js';
import { type Path, startsWith, valueAt } from '../../../config/value-at.js';
import type { Draft } from '../../editing/draft.js';
import { type EditedFile, replaceFile } from '../../editing/edited-file.js';
import { openDraft, openFile } from '../../editing/open-file.js';
import { type Change, type DataChange, type Edit, isSameValue, revert } from './changes.js';
import { digestOf, type Journal, type JournalEntry, undoneBytes } from './journal.js';

interface PlannedFile {
  draft: EditedFile;
  /** With those of earlier runs. */
  changes: Change[];
  parsed?: { text: string; root: JsonObject };
}

/** Edits of any number of files, which are made in memory and written only by `apply`. */
export class Plan {
  private readonly files = new Map<string, PlannedFile>();
  /** The changes of an old move that this one takes the place of. */
  private redone?: Change[];

  constructor(
    readonly journal: Journal,
    /** The client's file that `connect` is run on. */
    readonly source: string,
    private readonly client: string,
  ) {}

  /** In the order in which they are written. */
  get editedFiles(): string[] {
    return [...this.files].filter(([, { draft }]) => draft.isEdited).map(([file]) => file);
  }

  draft(file: string): Draft {
    return this.open(file).draft as Draft;
  }

  root(file: string): JsonObject {
    const planned = this.open(file);
    const { text } = planned.draft;
    if (planned.parsed?.text !== text) planned.parsed = { text, root: this.draft(file).root };
    return planned.parsed.root;
  }

  /** An undefined `value` removes the key. `text` is the value with its comments, in the file's own syntax. */
  set(file: string, path: Path, value: unknown, text?: string): void {
    const draft = this.draft(file);
    // Changes at one path are undone newest first, so this connection depends on the earlier ones too.
    this.dependOn(
      file,
      (change) => isSameValue(change.path, path) && change.after !== undefined && value !== undefined,
    );
    if (isSameValue(valueAt(this.root(file), path), value)) return;
    const depth = this.depthOf(file, path);
    this.addChange(file, { kind: 'value', path, before: draft.get(path), after: value, depth });
    if (value === undefined) draft.remove(path);
    else draft.set(path, text ?? draft.format(value));
  }

  /** Puts a key straight after the one at `path`, in a JSON object whose order matters. */
  insertAfter(file: string, path: Path, key: string, value: unknown): void {
    const draft = this.draft(file);
    const added = [...path.slice(0, -1), key];
    this.set(file, added, undefined);
    this.addChange(file, { kind: 'value', path: added, after: value, depth: path.length - 1 });
    draft.set(path, `${draft.get(path)},\n${JSON.stringify(key)}: ${draft.format(value)}`);
  }

  /** Adds an item to a list that lacks it. */
  append(file: string, path: Path, item: unknown): void {
    const list = valueAt(this.root(file), path);
    if (Array.isArray(list) && list.some((other) => isSameValue(other, item))) {
      this.dependOn(file, (change) => isSameValue(change.path, path) && isSameValue(change.after, item));
      return;
    }
    this.addChange(file, { kind: 'item', path, after: item, depth: this.depthOf(file, path) });
    this.draft(file).append(path, this.draft(file).format(item));
  }

  /** `edit` gives a passage of the text, and what takes its place. */
  editText(file: string, edit: (text: string) => [before: string, after: string]): void {
    const { draft } = this.open(file);
    const [before, after] = edit(draft.text);
    this.addChange(file, { kind: 'text', before, after });
    draft.text = draft.text.replace(before, () => after);
  }

  /** Keeps what earlier runs wrote at a path, and in its own keys, until this connection is undone too. */
  relyOn(file: string, path: Path): void {
    this.dependOn(file, (change) => startsWith(change.path, path) && change.path.length <= path.length + 1);
  }

  /** Likewise keeps the rules that contain this text, which earlier runs for the client wrote into the wanted files. */
  relyOnRules(text: string, isWanted: (file: string) => boolean): void {
    const isOfClient = (source: string): boolean => this.journal.entries.get(source)?.client === this.client;
    const isNeeded = (change: Change): boolean =>
      change.sources.some(isOfClient) && JSON.stringify(change).includes(text);
    for (const { file, changes } of this.journal.entries.values()) {
      if (!isWanted(file) || !changes.some(isNeeded)) continue;
      for (const change of this.open(file).changes)
        if (isNeeded(change) && !this.isOwn(change)) change.sources.push(this.source);
    }
  }

  /** Starts again from the client's file without what `connect` did to it. */
  redoSource(): void {
    const planned = this.open(this.source);
    const bytes = undoneBytes(this.journal.entries.get(this.source) as JournalEntry);
    if (bytes) planned.draft.text = decodeText(bytes).text;
    else revert(planned.draft, planned.changes);
    this.redone = planned.changes.filter(({ sources }) => sources.every((source) => source === this.source));
  }

  /** Takes back what was written at a path for this connection alone. Gives whether it is gone. */
  release(file: string, path: Path): boolean {
    const planned = this.open(file);
    const own = planned.changes.filter((change) => change.kind === 'value' && isSameValue(change.path, path));
    for (const change of own) change.sources = change.sources.filter((other) => other !== this.source);
    if (own.some(({ sources }) => sources.length > 0)) return false;
    planned.changes = planned.changes.filter((change) => !own.includes(change));
    this.draft(file).remove(path);
    return true;
  }

  /** For the gateway's config, which gets its servers before anything else changes. `empty` is a new one's text. */
  writeFirst(file: string, empty: string): void {
    const { draft } = this.open(file);
    if (!draft.original) this.files.set(file, { draft: openDraft(file, Buffer.from(empty)), changes: [] });
  }

  /** A crash between two files must lose nothing, so what takes a server away is written after what replaces it. */
  writeLast(file: string): void {
    const planned = this.open(file);
    this.files.delete(file);
    this.files.set(file, planned);
  }

  apply(): void {
    for (const [file, { draft }] of this.files) {
      if (draft.isEdited && existsSync(file) && !draft.original?.equals(readFileSync(file))) {
        throw new Error(`${file} changed while it was being edited, so nothing was written. Run this again.`);
      }
    }
    const isNeeded = [...this.files.values()].some(({ changes }) => changes.some((change) => this.isOwn(change)));
    if (!isNeeded && this.editedFiles.length === 0) return;
    for (const file of new Set([this.source, ...this.files.keys()])) this.record(file);
    for (const [file, { draft }] of this.files) if (draft.isEdited) replaceFile(file, draft.bytes);
    if (!this.redone) return;
    // The old move's record was kept up to here, in case of a crash.
    const entry = this.journal.entries.get(this.source) as JournalEntry;
    const changes = entry.changes.filter((change) => !this.redone?.includes(change));
    this.journal.update({ ...entry, changes, hasOldMove: undefined });
  }

  private record(file: string): void {
    const { draft, changes } = this.open(file);
    const earlier = this.journal.entries.get(file);
    const isSource = file === this.source;
    if (!isSource && !earlier && !draft.isEdited) return;
    const entry: JournalEntry = {
      version: 2,
      file,
      digest: draft.isEdited ? digestOf(draft.bytes) : (earlier?.digest ?? digestOf(draft.original ?? '')),
      changes,
      folders: earlier ? earlier.folders : foldersUpFrom(dirname(file)).filter((folder) => !existsSync(folder)),
      client: isSource ? this.client : earlier?.client,
      hasOldMove: earlier?.hasOldMove,
    };
    if (draft.isEdited)
      this.journal.record(entry, earlier && (draft.original || isSource) ? undoneBytes(earlier) : draft.original);
    else if (!earlier) this.journal.record(entry, draft.original);
    else if (this.redone || !isSameValue(entry, earlier)) this.journal.update(entry);
  }

  private open(file: string): PlannedFile {
    let planned = this.files.get(file);
    if (!planned) {
      const draft = openFile(file);
      // A client's file keeps its record even if it was deleted, so that the servers moved out of it can be put back.
      const earlier = draft.original || file === this.source ? this.journal.entries.get(file) : undefined;
      planned = { draft, changes: structuredClone(earlier?.changes ?? []) };
      this.files.set(file, planned);
    }
    return planned;
  }

  private isOwn(change: Change): boolean {
    return change.sources.includes(this.source);
  }

  private addChange(file: string, edit: Edit): void {
    this.open(file).changes.push({ ...edit, sources: [this.source] });
  }

  private dependOn(file: string, isNeeded: (change: DataChange) => boolean): void {
    for (const change of this.open(file).changes) {
      if (change.kind !== 'text' && !this.isOwn(change) && isNeeded(change)) change.sources.push(this.source);
    }
  }

  private depthOf(file: string, path: Path): number {
    const missing = path.findIndex((_, index) => valueAt(this.root(file), path.slice(0, index + 1)) === undefined);
    return missing < 0 ? path.length : missing;
  }
}
