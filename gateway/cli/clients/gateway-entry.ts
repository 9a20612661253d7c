import { delimiter, isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { type OwnIdentity, pointsAtGateway, stdioOptions } from '../../config/file/own-entry.js';
import { valueAt } from '../../config/file/sections.js';
import { PROGRAM } from '../program.js';
import type { Change } from './journal.js';
import type { JsonDraft } from './json-draft.js';

const NAME = 'toolbay';

/** A desktop app's own PATH lacks `npx` and the like, which the gateway's servers need. */
function searchPath(): string {
  // npm adds folders of its own to the PATH of whatever it runs.
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes('node_modules'));
  return [...new Set(folders)].join(delimiter);
}

/** Leaves the client exactly one entry for the gateway. Gives its name, and what was changed. */
export function putGatewayEntry(
  draft: JsonDraft,
  section: string[],
  own: OwnIdentity,
  how: { typed: boolean; options: string[] },
): { name: string; changes: Change[] } {
  const servers = valueAt(draft.root, section);
  const entries = Object.entries(isJsonObject(servers) ? servers : {});
  const ours = entries.filter(
    (pair): pair is [string, JsonObject] =>
      isJsonObject(pair[1]) &&
      (pointsAtGateway(pair[1], own) || (pair[0] === NAME && stdioOptions(pair[1]) !== undefined)),
  );
  const [name, existing] = ours.find(([id]) => id === NAME) ?? ours[0] ?? [NAME, undefined];
  if (!existing && entries.some(([id]) => id === NAME)) {
    throw new Error(`${draft.file} already has another server called "${NAME}". Rename it, then run this again.`);
  }

  const changes: Change[] = [];
  const launch = { command: process.execPath, args: [PROGRAM, 'stdio', ...how.options] };
  if (!isDeepStrictEqual(launch, { command: existing?.command, args: existing?.args })) {
    const path = [...section, name];
    const kept = existing && stdioOptions(existing) ? existing : {};
    const env = { PATH: searchPath(), ...(isJsonObject(kept.env) && kept.env) };
    changes.push({ path, before: draft.get(path) });
    draft.set(path, draft.format({ ...(how.typed && { type: 'stdio' }), ...kept, ...launch, env }));
  }
  for (const [id] of ours.filter(([id]) => id !== name)) {
    changes.push({ path: [...section, id], before: draft.get([...section, id]) });
    draft.remove([...section, id]);
  }
  return { name, changes };
}
