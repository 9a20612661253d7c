// What `connect` did to each file, so that `--undo` can take it back.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { backupFolder } from '../../../config/locations.js';
import { replaceFile } from '../../editing/edited-file.js';
import { openFile } from '../../editing/open-file.js';
import { type Change, revert } from './changes.js';

export interface JournalEntry {
  version: 2;
  file: string;
  /** Of the file as `connect` left it. While that holds, the backup can simply be put back. */
  digest: string;
  changes: Change[];
  /** The folders that were made for it, innermost first. */
  folders?: string[];
  /** The client, if this is a file that `connect` was run on. The first release did not note it. */
  client?: string;
  /** Whether its servers were moved by the first release, which carried no rules and gave them shared processes. */
  hasOldMove?: boolean;
}

/** The first release's entry. It also held the servers that were put in a gateway's config. */
interface FirstEntry {
  version?: undefined;
  file: string;
  digest: string;
  changes: { path: string[]; before?: string }[];
  placed: { config: string; path: string[]; value: unknown }[];
}

const SUFFIX = '.undo';

export function digestOf(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}

export function backupOf(file: string): string {
  return join(backupFolder(), `${digestOf(file).slice(0, 12)}-${basename(file)}`);
}

function readBackup(file: string): Buffer | undefined {
  return existsSync(backupOf(file)) ? readFileSync(backupOf(file)) : undefined;
}

export function isUntouched({ file, digest }: JournalEntry): boolean {
  return existsSync(file) && digestOf(readFileSync(file)) === digest;
}

/** The bytes that taking back every change would leave, or undefined for no file. */
export function undoneBytes(entry: JournalEntry): Buffer | undefined {
  if (isUntouched(entry) || !existsSync(entry.file)) return readBackup(entry.file);
  const draft = openFile(entry.file);
  revert(draft, entry.changes);
  return draft.isEdited ? draft.bytes : draft.original;
}

function readEntry(path: string): JournalEntry | FirstEntry {
  try {
    const entry = JSON.parse(readFileSync(path, 'utf8'));
    if (typeof entry.file === 'string' && Array.isArray(entry.changes)) return entry;
  } catch {
    // The error below says more than a parser's, and quotes no secret.
  }
  throw new Error(`${path} is damaged, so what "toolbay connect" did is not known. The backup is beside it.`);
}

/** One entry for each file that has been changed. */
export class Journal {
  readonly entries = new Map<string, JournalEntry>();
  /** Entries that are on disk only in the first release's form. Configs come first. */
  private converted: string[] = [];

  constructor() {
    const names = existsSync(backupFolder()) ? readdirSync(backupFolder()).filter((name) => name.endsWith(SUFFIX)) : [];
    const stored = names.sort().map((name) => readEntry(join(backupFolder(), name)));
    for (const entry of stored) if (entry.version) this.entries.set(entry.file, entry);
    for (const entry of stored) if (!entry.version) this.convert(entry);
  }

  /** `backup` is what undoing gives back, or undefined when there was no file. */
  record(entry: JournalEntry, backup: Buffer | undefined): void {
    this.saveConverted();
    if (backup) replaceFile(backupOf(entry.file), backup);
    else rmSync(backupOf(entry.file), { force: true });
    this.update(entry);
  }

  /** Keeps the backup. */
  update(entry: JournalEntry): void {
    this.saveConverted();
    this.entries.set(entry.file, entry);
    replaceFile(backupOf(entry.file) + SUFFIX, JSON.stringify(entry));
  }

  forget(file: string): void {
    this.saveConverted();
    this.entries.delete(file);
    for (const suffix of [SUFFIX, '']) rmSync(backupOf(file) + suffix, { force: true });
  }

  private saveConverted(): void {
    mkdirSync(backupFolder(), { recursive: true, mode: 0o700 });
    for (const file of this.converted.splice(0)) this.update(this.entries.get(file) as JournalEntry);
  }

  private convert({ file, digest, changes, placed }: FirstEntry): void {
    this.entries.set(file, {
      version: 2,
      file,
      digest,
      changes: changes.map((change) => ({ kind: 'value', ...change, sources: [file] })),
      hasOldMove: placed.length > 0 || changes.some(({ path, before }) => before && path.at(-1) !== 'toolbay'),
    });
    this.converted.push(file);
    for (const { config, path, value } of placed) {
      const entry = this.entries.get(config) ?? { version: 2, file: config, digest: '', changes: [] };
      const known = entry.changes.find((change) => change.kind === 'value' && isDeepStrictEqual(change.path, path));
      if (!known) entry.changes.push({ kind: 'value', path, after: value, sources: [file] });
      else if (!known.sources.includes(file)) known.sources.push(file);
      this.entries.set(config, entry);
      this.converted.unshift(config);
    }
  }
}
