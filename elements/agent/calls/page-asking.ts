import { sha256 } from '@noble/hashes/sha2.js';
import type { AskOverview } from '../../../core/approval-wire.js';
import { askStateOf, demandOf, toAskSettings } from '../../../core/ask.js';
import { canonicalJson } from '../../../core/canonical-json.js';
import { watchedFieldsOf } from '../../../core/change-wire.js';
import type { Tool } from '../../../core/create-tool.js';
import type { Transport } from '../../client/transport.js';
import type { Question } from '../consent.js';
import { definitionOf } from '../mcp/page-server.js';

const FINGERPRINT_BYTES = 24;

type ToolQuestion = Extract<Question, { kind: 'tool' }>;

/** The same as the gateway gives the tool when the page shares it, so that one "always allow" serves both. */
function fingerprintOf(tool: Tool): string {
  const digest = sha256(new TextEncoder().encode(canonicalJson(watchedFieldsOf(definitionOf(tool)))));
  return btoa(String.fromCharCode(...digest.subarray(0, FINGERPRINT_BYTES)))
    .replaceAll('+', '-')
    .replaceAll('/', '_');
}

/** The page's own tools ask first unless they are read-only. Those do too, if the user or the policy says so. */
export class PageAsking {
  readonly #group: string;
  readonly #gateway?: Transport;
  /** "Always allow" that no gateway would keep, by name. It lasts as long as the host. */
  readonly #unsaved = new Map<string, string>();

  constructor(group: string, gateway: Transport | undefined) {
    this.#group = group;
    this.#gateway = gateway;
  }

  async allowAlways(tool: Tool, signal: AbortSignal): Promise<void> {
    const body = { group: this.#group, tool: tool.name, always: fingerprintOf(tool) };
    const saved = await this.#gateway?.json('ask', { method: 'PATCH', body, signal }).catch(() => undefined);
    if (!saved) this.#unsaved.set(tool.name, body.always);
  }

  questionFor(tool: Tool, overview: AskOverview): ToolQuestion | undefined {
    const askable = { group: this.#group, originalName: tool.name, fingerprint: '' };
    const settings = toAskSettings(overview);
    const demand = demandOf(overview.rules, askable);
    if (tool.annotations?.readOnlyHint && !askStateOf(askable, settings, demand).ask) return undefined;
    const offersAlways = demand?.always !== false;
    const grants = [settings.grants.get(this.#group)?.get(tool.name), this.#unsaved.get(tool.name)];
    if (offersAlways && grants.includes(fingerprintOf(tool))) return undefined;
    return { kind: 'tool', offersAlways, ...(demand?.reason && { reason: demand.reason }) };
  }
}
