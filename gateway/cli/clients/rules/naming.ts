import { serverGroupId } from '../../../../core/groups.js';
import { assignNames, legalName, serverToolName } from '../../../../core/names.js';
import {
  fromGlob,
  isAnyText,
  literalOf,
  literalSteps,
  matchesName,
  type NamePattern,
  type Sequence,
  tailsAfter,
  toGlob,
  toRegExp,
} from './name-pattern.js';
import type { MovedServer } from './rule.js';

/** How a client names a server's tools: `start(server)` and then `clean(tool)`. */
export interface ToolNaming {
  start(server: string): string;
  clean(name: string): string;
}

/** What a name that Toolbay shortens ends in: `_` and a hash. */
const HASH_LENGTH = 9;

function wantedName({ id, entry }: MovedServer, tool: string): string {
  return entry.prefix === false ? tool : serverToolName(typeof entry.alias === 'string' ? entry.alias : id, tool);
}

/** The name under which the gateway offers one of the server's tools. */
export function exposedName(server: MovedServer, tool: string): string {
  const request = { group: serverGroupId(server.id), originalName: tool, wanted: wantedName(server, tool) };
  return assignNames([request], server.gateway.maxNameLength)[0] as string;
}

export interface Renamed {
  /** Patterns for the original names of the tools that the rule is about. */
  tools: string[];
  /** The patterns under the new names that nothing matches yet. */
  missing: Sequence[];
  /** Whether `missing` could lack a tool whose new name is shortened, for want of the server's `tools`. */
  needsTools: boolean;
}

interface RenameOptions {
  server: MovedServer;
  naming: ToolNaming;
  /** The rules that have the same effect already. */
  others?: NamePattern;
  /** If the rule allows, a new pattern that would reach beyond this server's tools is left out. */
  allows?: boolean;
}

/** Puts a rule into the new names, or gives undefined if it is not about this server. */
export function renamePattern(pattern: NamePattern, options: RenameOptions): Renamed | undefined {
  const { server, naming, others = [], allows } = options;
  const { entryName, hidesNames, maxNameLength } = server.gateway;
  const oldStart = naming.start(server.name);
  const tails = tailsAfter(pattern, oldStart);
  if (tails.length === 0) return undefined;

  const prefix = legalName(wantedName(server, ''));
  const keptLength = maxNameLength - HASH_LENGTH;
  const newStart = naming.start(entryName) + naming.clean(prefix.slice(0, keptLength));
  const newName = (tool: string): string => naming.start(entryName) + naming.clean(exposedName(server, tool));
  const all = [...pattern, ...others];
  const coversSearch = matchesName(all, `${naming.start(entryName)}call_tool`);
  const present = hidesNames ? (coversSearch ? fromGlob('*') : []) : all;
  const presentTails = tailsAfter(present, newStart);
  const isExact = prefix !== '' && prefix.length <= keptLength;

  const open = tails.filter((tail) => literalOf(tail) === undefined && (isExact || !allows));
  const wide = open
    .filter((tail) => !presentTails.some((other) => isAnyText(other) || toRegExp(other) === toRegExp(tail)))
    .map((tail) => [...literalSteps(newStart), ...tail]);
  const reached = [...present, ...wide.map((steps) => ({ steps }))];
  const listed = server.tools?.filter((tool) => matchesName(pattern, oldStart + naming.clean(tool))) ?? [];
  const names = new Set([...tails.flatMap((tail) => literalOf(tail) ?? []), ...listed].map(newName));
  const single = [...names].filter((name) => !matchesName(reached, name)).map(literalSteps);
  const missing = [...wide, ...single];
  return { tools: tails.map(toGlob), missing, needsTools: !allows && missing.length > 0 && !tails.some(isAnyText) };
}
