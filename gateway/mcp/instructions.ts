// Joins the servers' instructions. A client may cap their length for each server, and the gateway counts as one.
import { asText, isJsonObject } from '../../core/json.js';
import { nameInClientInfo } from '../calls/client-name.js';
import type { ToolEntry, View } from '../catalog/view.js';

/** Claude Code cuts a server's instructions, and each tool's description, at one of these lengths. */
const CLAUDE_CODE_CAP = 2048;
const LONGEST_CAP = 4096;
/** The earliest version that is known to have the longer one. */
const LONGEST_CAP_SINCE = '2.1.358';
/** A tool's description with less room than this gets no part of the instructions. */
const MIN_ROOM = 200;
const CONTINUED = "\n(Continued in this server's tools.)";
const DESCRIPTION_HEADING = "\n\nFrom the instructions for all of this server's tools: ";

export interface ServerInstructions {
  readonly title: string;
  readonly text: string;
}

/** Cuts a text to at most `length`, after a line, a sentence or a word, because half a rule can mean its opposite. */
function truncate(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, Math.max(0, length)).replace(/[\uD800-\uDBFF]$/, '');
  const ends = [start.lastIndexOf('\n'), start.lastIndexOf('. ') + 1, start.lastIndexOf(' ')];
  const end = ends.find((at) => at > Math.max(0, length / 2));
  return start.slice(0, end);
}

/** Joins the texts within `cap`: short ones stay whole, and long ones share the room. `rests` is what was cut off. */
export function joinWithinCap(parts: readonly ServerInstructions[], cap: number): { joined: string; rests: string[] } {
  const headings = parts.map(({ title }, at) => (parts.length > 1 ? `${at > 0 ? '\n\n' : ''}# ${title}\n\n` : ''));
  const shown: string[] = [];
  const rests = parts.map(() => '');
  let room = cap - headings.join('').length;
  const shortestFirst = [...parts.entries()].sort(([, a], [, b]) => a.text.length - b.text.length);
  for (const [done, [at, { text }]] of shortestFirst.entries()) {
    const share = Math.floor(room / (parts.length - done));
    const start = text.length <= share ? text : truncate(text, share - CONTINUED.length);
    rests[at] = text.slice(start.length).trimStart();
    shown[at] = start === text || start === '' ? start : start + CONTINUED;
    room -= shown[at].length;
  }
  return { joined: truncate(headings.map((heading, at) => heading + shown[at]).join(''), cap), rests };
}

function capOf(view: View, clientName: string | undefined): number {
  return clientName === 'claude-code' || view.connectedClient?.window?.client === 'claude-code'
    ? CLAUDE_CODE_CAP
    : Infinity;
}

/** Only a handshake has the client's version. */
function handshakeCapOf(view: View, clientInfo: unknown): number {
  const name = nameInClientInfo(clientInfo);
  const version = isJsonObject(clientInfo) ? asText(clientInfo.version) : '';
  const isRecent = name === 'claude-code' && version.localeCompare(LONGEST_CAP_SINCE, 'en', { numeric: true }) >= 0;
  return isRecent ? LONGEST_CAP : capOf(view, name);
}

function enabledInstructions(view: View): (ServerInstructions & { group: string })[] {
  return view.inventory.sources.flatMap((source) => {
    const { instructions: text } = source.offering(view.caller.user, view.caller.org);
    return text && view.isOn(source) ? [{ group: source.id, title: source.describe().title, text }] : [];
  });
}

/** The instructions within the client's cap, and by group what that leaves out. */
function fitToCap(view: View, cap: number): { joined: string; omitted: Map<string, string> } {
  const parts = enabledInstructions(view);
  const { joined, rests } = joinWithinCap(parts, cap);
  return { joined, omitted: new Map(parts.map(({ group }, at) => [group, rests[at] ?? ''])) };
}

/** The instructions of the servers that are on, each under its title when there are several. */
export async function instructionsOf(view: View, clientInfo: unknown): Promise<string | undefined> {
  if (view.isSearching) return undefined;
  // A client asks only once, so a server that has never been listed is waited for.
  await view.settle('on');
  const cap = handshakeCapOf(view, clientInfo);
  const { joined, omitted } = fitToCap(view, cap);
  if (view.connectedClient?.window) view.connectedClient.instructions ??= { cap, omitted };
  return joined || undefined;
}

/**
 * Descriptions that also hold what the handshake could not: the end of instructions that passed the client's cap, and
 * those of a server that came after it.
 */
export function descriptionsWithInstructions(
  view: View,
  clientName: string | undefined,
): Map<ToolEntry, string> | undefined {
  const { cap = capOf(view, clientName), omitted = cap === Infinity ? undefined : fitToCap(view, cap).omitted } =
    view.connectedClient?.instructions ?? {};
  if (!omitted) return undefined;
  const descriptions = new Map<ToolEntry, string>();
  for (const { group, text } of enabledInstructions(view)) {
    let rest = omitted.get(group) ?? text;
    // Without the gateway, the model would not get more than this either.
    if (cap !== Infinity) rest = rest.slice(0, Math.max(0, LONGEST_CAP - (text.length - rest.length)));
    for (const entry of view.inventory.tools.section(group)?.entries ?? []) {
      const own = (entry.item.definition.description ?? '') + DESCRIPTION_HEADING;
      if (rest === '') break;
      if (cap - own.length < MIN_ROOM || !view.isEnabled(entry.item)) continue;
      const piece = truncate(rest, cap - own.length);
      descriptions.set(entry, (own + piece).trimStart());
      rest = rest.slice(piece.length).trimStart();
    }
  }
  return descriptions.size > 0 ? descriptions : undefined;
}
