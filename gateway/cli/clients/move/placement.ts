// Which entry of the gateway's config a server becomes.
import { basename } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { legalName } from '../../../../core/names.js';
import { matchesAny } from '../../../../core/patterns.js';
import { editableSections } from '../../../config/file/sections.js';
import { listAt, type Path, valueAt } from '../../../config/value-at.js';
import { JsonDraft } from '../../editing/json-draft.js';
import type { ConnectContext } from '../connect-context.js';
import { copyMarkOf, type GatewayServer, isCopyMark, isOutdated, oldNames, originOf } from '../gateway-servers.js';
import { isSameValue } from '../plan/changes.js';
import type { Candidate } from './candidates.js';

export interface Placement extends GatewayServer {
  /** Whether the gateway has this server already. */
  isDuplicate: boolean;
  /** Whether that is an earlier copy of a team's entry, which has changed since. */
  isUpdate?: boolean;
}

const LAUNCH_KEYS = ['type', 'command', 'args', 'env', 'envFile', 'cwd', 'url', 'headers'];

/** The keys that say how a server is started or reached, without its restrictions. */
function launchSettingsOf(entry: JsonObject): unknown {
  const { command, args = [], env = {}, env_vars: passed = [], envFile, cwd, url, headers = {}, oauth, apiKey } = entry;
  const text = JSON.stringify({ command, args, env, passed, envFile, cwd, url, headers, oauth, apiKey });
  return JSON.parse(text.replaceAll('${env:', '${'));
}

function isDuplicate({ client }: ConnectContext, { name, entry, project }: Candidate, other: GatewayServer): boolean {
  const { session = 'client', movedFrom, prefix } = other.entry;
  // A server whose process the user chose to share is no duplicate of a window's own, unless it was moved too.
  const isOwnProcess = session === 'client' || movedFrom !== undefined || entry.command === undefined;
  // Two names in one client may have different rules, so they stay two servers.
  const hasOtherName = oldNames(client, other.entry).some((old) => old !== name);
  const isSame = isSameValue(launchSettingsOf(entry), launchSettingsOf(other.entry));
  return other.project === project && isSame && isOwnProcess && !hasOtherName && prefix !== false;
}

function originsOf({ client, project }: ConnectContext, { name, written }: Candidate): string[] {
  return [originOf(client, name), ...(project !== undefined && client.switchOff ? [copyMarkOf(written)] : [])];
}

/** `present` holds the gateway's servers, with those that have been placed in this run. */
export async function choosePlacement(
  context: ConnectContext,
  candidate: Candidate,
  present: GatewayServer[],
): Promise<Placement> {
  const { client, plan, own, settings } = context;
  const { name, project, written } = candidate;
  const isCopy = (other: GatewayServer): boolean =>
    other.project === project && oldNames(client, other.entry).includes(name);
  const outdated = present.find((other) => isCopy(other) && context.project && isOutdated(other.entry, written));
  if (outdated) return { ...outdated, isDuplicate: true, isUpdate: true };
  const duplicate = present.find((other) => isDuplicate(context, candidate, other));
  if (duplicate) return { ...duplicate, isDuplicate: true };

  const isShared = present.some((other) => (other.entry.alias ?? other.id) === name);
  const needsOwnName = project !== undefined && (await client.needsOwnName?.(name, written, isShared, settings));
  const isTaken = (id: string): boolean =>
    present.some((other) => other.id === id || (needsOwnName && other.entry.alias === id));
  const suffix = project === undefined ? client.names[0] : legalName(basename(project));
  let id = needsOwnName ? `${name}-${suffix}` : name;
  for (let count = 1; isTaken(id); count++) id = `${name}-${suffix}${count > 1 ? `-${count}` : ''}`;
  const isNameInUse = present.some((other) => other.project === project && (other.entry.alias ?? other.id) === name);
  const alias = project !== undefined && id !== name && !needsOwnName && !isNameInUse ? name : undefined;
  const entry = { ...candidate.entry, session: 'client', project, alias, movedFrom: originsOf(context, candidate) };
  const [section] = editableSections(plan.root(own.file));
  return { id, path: [...section, id], entry: JSON.parse(JSON.stringify(entry)), project, isDuplicate: false };
}

/** The entry's own text, comments and all, changed only where it must be. */
function withComments(file: string, text: string, entry: JsonObject): string {
  const draft = new JsonDraft(file, text);
  const patch = (path: string[], value: unknown): void => {
    const now = valueAt(draft.root, path);
    if (isSameValue(now, value)) return;
    if (isJsonObject(now) && isJsonObject(value)) {
      for (const key of new Set([...Object.keys(value), ...Object.keys(now)])) patch([...path, key], value[key]);
    } else if (value === undefined) draft.remove(path);
    else draft.set(path, draft.format(value));
  };
  patch([], entry);
  return draft.text;
}

export function writeEntry(context: ConnectContext, candidate: Candidate, placement: Placement): void {
  const { plan, own, file } = context;
  const { path, entry, isDuplicate, isUpdate } = placement;
  if (isUpdate) {
    for (const key of LAUNCH_KEYS) plan.set(own.file, [...path, key], candidate.entry[key]);
    const origins = listAt(entry, ['movedFrom']).filter((origin) => !isCopyMark(origin));
    plan.set(own.file, [...path, 'movedFrom'], origins);
  }
  if (isDuplicate) {
    plan.relyOn(own.file, path);
    plan.set(own.file, [...path, 'session'], entry.session ?? 'client');
    for (const mark of originsOf(context, candidate)) plan.append(own.file, [...path, 'movedFrom'], mark);
    return;
  }
  const source = plan.draft(file);
  const text = source instanceof JsonDraft ? (source.get(candidate.path) as string) : '';
  plan.set(own.file, path, entry, /(^|\s)\/[/*]/.test(text) ? withComments(file, text, entry) : undefined);
}

/** Leaves the entry with the stricter of what it allows and what `restrictions` allow. Gives whether it changed. */
export function tighten({ plan, own }: ConnectContext, path: Path, restrictions: JsonObject): boolean {
  const entry = (): JsonObject => valueAt(plan.root(own.file), path) as JsonObject;
  const before = entry();
  if (restrictions.disabled) plan.set(own.file, [...path, 'disabled'], true);
  for (const tool of listAt(restrictions, ['excludeTools'])) plan.append(own.file, [...path, 'excludeTools'], tool);
  if (restrictions.includeTools !== undefined) {
    const [ours, theirs] = [listAt(restrictions, ['includeTools']), listAt(before, ['includeTools'])];
    const common = [
      ...theirs.filter((tool) => matchesAny(ours, tool)),
      ...ours.filter((tool) => matchesAny(theirs, tool)),
    ];
    plan.set(own.file, [...path, 'includeTools'], before.includeTools === undefined ? ours : [...new Set(common)]);
  }
  const isTighter = !isSameValue(before, entry());
  if (Number(restrictions.timeoutMs) > Number(before.timeoutMs ?? 0))
    plan.set(own.file, [...path, 'timeoutMs'], restrictions.timeoutMs);
  return isTighter;
}
