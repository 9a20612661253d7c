import { hash } from 'node:crypto';
import type { JsonObject } from '../../../../core/json.js';
import type { Config } from '../../../config/types.js';
import { GatewayError, quote } from '../../../kernel/errors.js';
import { stringifyJson } from '../../../protocol/json.js';
import { objectAt, RPC_CODES } from '../../../protocol/messages.js';
import { type ListKind, SKILLS_EXTENSION } from '../../../protocol/revisions.js';
import { capWarnings, findEntryFault, type ListField } from '../entry-checks.js';
import type { UpstreamSession } from '../session/upstream-session.js';

const LISTS: Record<ListField, { method: string; key: string; noun: string }> = {
  tools: { method: 'tools/list', key: 'name', noun: 'tool' },
  prompts: { method: 'prompts/list', key: 'name', noun: 'prompt' },
  resources: { method: 'resources/list', key: 'uri', noun: 'resource' },
  resourceTemplates: { method: 'resources/templates/list', key: 'uriTemplate', noun: 'resource template' },
  skills: { method: 'skills/list', key: 'uri', noun: 'skill' },
};

/** A server's list of one kind. The entries are checked, and otherwise as the server sent them. */
export interface ListingPart {
  readonly entries: JsonObject[];
  readonly warnings: string[];
  /** With tools. */
  readonly instructions?: string;
  /** With resources, when the server has that capability. */
  readonly templates?: JsonObject[];
  /** With resources, when the server has that extension. */
  readonly skills?: JsonObject[];
  /** Equal for parts that are equal. */
  readonly digest: string;
}

export type Listing = Partial<Record<ListKind, ListingPart>>;

type Limits = Config['limits'];

function keepValid(
  field: ListField,
  page: readonly unknown[],
  kept: Map<unknown, JsonObject>,
  warnings: string[],
): void {
  const { key, noun } = LISTS[field];
  for (const entry of page as JsonObject[]) {
    const fault = findEntryFault(field, entry);
    const label = typeof entry?.[key] === 'string' ? `The ${noun} ${quote(entry[key])}` : `A ${noun}`;
    if (fault) warnings.push(`${label} is left out: ${fault}.`);
    else if (!kept.has(entry[key])) kept.set(entry[key], entry);
    else if (stringifyJson(entry) !== stringifyJson(kept.get(entry[key]))) {
      warnings.push(`${label} is listed twice; the first is used.`);
    }
  }
}

/** Follows a list to its end, or to where it loops or passes a limit. */
async function readList(
  session: UpstreamSession,
  limits: Limits,
  field: ListField,
  warnings: string[],
): Promise<JsonObject[]> {
  const { method, noun } = LISTS[field];
  const { toolsPerServer: maxEntries, resultBytes: maxBytes, connectTimeoutMs: timeoutMs } = limits;
  const kept = new Map<unknown, JsonObject>();
  const cursors = new Set<string>();
  let bytes = 0;
  let idlePages = 0;
  for (let params: JsonObject = {}; ; ) {
    const { result, error } = await session.request(method, params, { timeoutMs });
    if (error?.code === RPC_CODES.methodNotFound) break;
    const page = result?.[field];
    if (!result || !Array.isArray(page)) {
      const message = `The server could not list its ${noun}s: ${error?.message ?? 'its answer holds no list'}`;
      if (field === 'tools' && session.handshake.capabilities.tools) throw new GatewayError('upstream_error', message);
      if (field !== 'tools') warnings.push(message);
      break;
    }
    const before = kept.size;
    keepValid(field, page, kept, warnings);
    const cursor = result.nextCursor;
    if (typeof cursor !== 'string' || kept.size > maxEntries) break;
    // Fresh cursors that bring nothing new are a loop too.
    idlePages = kept.size > before ? 0 : idlePages + 1;
    bytes += stringifyJson(page).length;
    if (cursors.has(cursor) || idlePages > 100 || bytes > maxBytes) {
      // Some servers say "no more" with an empty cursor.
      if (cursor !== '') warnings.push(`The server's list of ${noun}s does not end; those read so far are used.`);
      break;
    }
    cursors.add(cursor);
    params = { cursor };
  }
  if (kept.size > maxEntries) warnings.push(`Only the first ${maxEntries} ${noun}s are used (limits.toolsPerServer).`);
  return [...kept.values()].slice(0, maxEntries);
}

export async function readListing(session: UpstreamSession, limits: Limits, kind: ListKind): Promise<ListingPart> {
  const { capabilities, instructions } = session.handshake;
  const found: string[] = [];
  const read = (field: ListField): Promise<JsonObject[]> => readList(session, limits, field, found);
  // Tools are asked for even when not declared: some servers forget to, and the answer shows that the server is up.
  const isOffered = kind === 'tools' || capabilities[kind] !== undefined;
  const entries = isOffered ? await read(kind) : [];
  const templates = isOffered && kind === 'resources' ? await read('resourceTemplates') : undefined;
  const hasSkills = templates !== undefined && SKILLS_EXTENSION in objectAt(capabilities, 'extensions');
  const skills = hasSkills ? await read('skills') : undefined;
  const warnings = capWarnings([...new Set(found)]);
  const part = { entries, warnings, templates, skills, instructions: kind === 'tools' ? instructions : undefined };
  return { ...part, digest: hash('sha256', stringifyJson(part), 'base64') };
}
