import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { type GatewayIdentity, pointsAtGateway, stdioOptions } from '../../config/file/own-entry.js';
import { objectsAt } from '../../config/value-at.js';

export const ENTRY_NAME = 'toolbay';

/** An entry's program and its arguments, in any client's spelling. */
export function wordsOf({ command, args }: JsonObject): string[] {
  return (isJsonObject(command) ? [command.path, command.args] : [command, args])
    .flat()
    .flatMap((word) => word ?? [])
    .map(String);
}

function inOwnSpelling(entry: JsonObject): JsonObject {
  const [command, ...args] = wordsOf(entry);
  return { command, args, url: entry.url ?? entry.httpUrl ?? entry.serverUrl };
}

/** The options of `toolbay stdio`, when that is what an entry runs. */
export function gatewayOptions(entry: JsonObject): Map<string, string> | undefined {
  return stdioOptions(inOwnSpelling(entry));
}

/** A section's entries that lead to this gateway, or without `own` to any on this machine. The one to keep is first. */
export function ownEntries(root: JsonObject, section: string[], own?: GatewayIdentity): [string, JsonObject][] {
  const isOwn = ([name, entry]: [string, JsonObject]): boolean => {
    const isOnDemand = gatewayOptions(entry)?.has('--url') === false;
    return own ? pointsAtGateway(inOwnSpelling(entry), own) || (name === ENTRY_NAME && isOnDemand) : isOnDemand;
  };
  return objectsAt(root, ...section)
    .filter(isOwn)
    .sort(([a], [b]) => Number(b === ENTRY_NAME) - Number(a === ENTRY_NAME));
}
