import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { formatPath } from '../../../config/findings.js';
import { replaceFile } from '../../editing/edited-file.js';
import { openFile } from '../../editing/open-file.js';
import { type Change, revert } from './changes.js';
import { digestOf, isUntouched, type Journal, type JournalEntry, undoneBytes } from './journal.js';

interface Step {
  entry: JournalEntry;
  /** What the file will hold. Undefined removes it. */
  bytes: Buffer | undefined;
  /** What other connections still need. */
  remaining: Change[];
  report: string[];
}

/** Whether a change is a server that was put in a gateway's config. */
const isPlaced = (change: Change): boolean =>
  change.kind === 'value' &&
  change.before === undefined &&
  /"(movedFrom|command|url)"/.test(JSON.stringify(change.after) ?? '');

const labelOf = (change: Change): string =>
  change.kind === 'text' ? 'A list of tools' : isPlaced(change) ? `"${change.path.at(-1)}"` : formatPath(change.path);

function planStep(entry: JournalEntry, sources: string[]): Step {
  const { file, changes } = entry;
  const others = (change: Change): string[] => change.sources.filter((source) => !sources.includes(source));
  const leaving = changes.filter((change) => others(change).length === 0);
  const staying = changes.filter((change) => !leaving.includes(change));
  const remaining = staying.map((change) => ({ ...change, sources: others(change) }));
  const report = staying
    .filter((change) => isPlaced(change) && others(change).length < change.sources.length)
    .map((change) => `${labelOf(change)} stays in ${file}, for ${others(change).join(' and ')}.`);

  // A client's file that has been deleted comes back, since its servers are about to leave the gateway's config.
  if (!existsSync(file) && !(sources.includes(file) && leaving.length > 0))
    return { entry, bytes: undefined, remaining: [], report: [] };
  if (leaving.length > 0 && remaining.length === 0 && (isUntouched(entry) || !existsSync(file))) {
    const bytes = undoneBytes(entry);
    const isConfig = leaving.some((change) => JSON.stringify(change).includes('"movedFrom"'));
    if (isConfig) report.push(`Took the moved servers out of ${file}, which stays.`);
    else report.push(bytes ? `Restored ${file}.` : `Removed ${file}, which "toolbay connect" had created.`);
    return { entry, bytes, remaining, report };
  }
  const draft = openFile(file);
  const kept = revert(draft, leaving);
  if (draft.isEdited) report.unshift(`Took back the changes to ${file}, and kept the rest.`);
  report.push(...new Set(kept.map((change) => `${labelOf(change)} stays in ${file}, where it has been edited.`)));
  return { entry, bytes: draft.isEdited ? draft.bytes : draft.original, remaining, report };
}

function remove({ file, folders = [] }: JournalEntry): void {
  rmSync(file, { force: true });
  for (const folder of folders) if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}

/** Takes back what `connect` did for these files of a client's, in every file that it touched, and says what it did. */
export function undo(journal: Journal, sources: string[], isDryRun: boolean): string[] {
  const isConcerned = ({ file, changes }: JournalEntry): boolean =>
    sources.includes(file) || changes.some((change) => change.sources.some((source) => sources.includes(source)));
  // Servers are back in the client before they leave the gateway, so that a crash loses none.
  const rank = ({ file, changes }: JournalEntry): number =>
    sources.includes(file) ? 0 : changes.some(isPlaced) ? 2 : 1;
  const entries = [...journal.entries.values()].filter(isConcerned).sort((a, b) => rank(a) - rank(b));
  const steps = entries.map((entry) => ({ ...planStep(entry, sources), wasUntouched: isUntouched(entry) }));
  if (isDryRun) return steps.flatMap(({ report }) => report);

  for (const { entry, bytes } of steps) {
    if (!bytes) remove(entry);
    else if (!isUntouched({ ...entry, digest: digestOf(bytes) })) replaceFile(entry.file, bytes);
  }
  for (const { entry, bytes, remaining, wasUntouched } of steps.toReversed()) {
    const kept = sources.includes(entry.file) ? { ...entry, client: undefined, hasOldMove: undefined } : entry;
    const digest = wasUntouched && bytes ? digestOf(bytes) : '';
    if (remaining.length > 0 || kept.client) journal.update({ ...kept, digest, changes: remaining });
    else journal.forget(entry.file);
  }
  return steps.flatMap(({ report }) => report);
}
