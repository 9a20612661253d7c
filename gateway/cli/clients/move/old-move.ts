// The first release moved servers into shared processes, and left their rules behind. Such a move is made again.
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { type Path, valueAt } from '../../../config/value-at.js';
import type { Client } from '../client.js';
import type { ConnectContext } from '../connect-context.js';
import { isSameValue } from '../plan/changes.js';
import type { Candidate } from './candidates.js';

/** A server that the first release moved into the gateway's config. */
export interface OldEntry {
  path: Path;
  /** Its entry as it was written then. */
  placed: JsonObject;
  /** Its entry now. Undefined when the user has removed or renamed it. */
  now?: JsonObject;
  text?: string;
  isReleased: boolean;
}

/** Takes the move back within the plan, and gives the servers that it had put in the gateway's config. */
export function takeBackOldMove({ plan, file, own }: ConnectContext): OldEntry[] {
  if (!plan.journal.entries.get(file)?.hasOldMove) return [];
  const entries: OldEntry[] = [];
  for (const { file: config, changes } of plan.journal.entries.values()) {
    for (const change of config === file ? [] : changes) {
      if (change.kind !== 'value' || !isJsonObject(change.after) || !change.sources.includes(file)) continue;
      if (change.depth !== undefined) continue;
      if (config !== own.file)
        throw new Error(`The servers of ${file} were moved to ${config}. Name that with --config.`);
      const { path, after: placed } = change;
      const now = valueAt(plan.root(config), path);
      const text = plan.draft(config).get(path);
      const isReleased = plan.release(config, path);
      entries.push({ path, placed, now: isJsonObject(now) ? now : undefined, text, isReleased });
    }
  }
  plan.redoSource();
  return entries;
}

export function oldEntryOf(client: Client, { name, written }: Candidate, entries: OldEntry[]): OldEntry | undefined {
  const hasSame = (keys: string[]) => (old: OldEntry) =>
    keys.every((key) => isSameValue(old.placed[key], written[key]));
  const hasName = ({ path }: OldEntry): boolean =>
    path.at(-1) === name || String(path.at(-1)).startsWith(`${name}-${client.names[0]}`);
  return (
    entries.filter(hasName).find(hasSame(['command', 'url'])) ??
    entries.find(hasSame(['command', 'args', 'url'])) ??
    entries.find(hasName)
  );
}

/** Makes the user's edits again, outside the journal: they are not `--undo`'s to take back. */
export function repeatEdits({ plan, own }: ConnectContext, { placed, now = placed }: OldEntry, path: Path): void {
  const draft = plan.draft(own.file);
  for (const key of new Set([...Object.keys(placed), ...Object.keys(now)])) {
    if (isSameValue(placed[key], now[key])) continue;
    if (now[key] === undefined) draft.remove([...path, key]);
    else draft.set([...path, key], draft.format(now[key]));
  }
}

/** For a server that does not get its old entry again: if the user has edited that entry, it stays in the config. */
export function keepEdited(
  { plan, own, report }: ConnectContext,
  { path, placed, now, text, isReleased }: OldEntry,
): void {
  if (!isReleased || text === undefined || isSameValue(placed, now)) return;
  plan.draft(own.file).set(path, text);
  report.push(`  "${path.at(-1)}" also stays in ${own.file}, where it has been edited.`);
}
