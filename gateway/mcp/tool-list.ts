import { viewUriOf } from '../catalog/resource-index.js';
import { qualify } from '../catalog/resources.js';
import type { ToolEntry, View } from '../catalog/view.js';
import { stringifyJson } from '../protocol/json.js';
import { objectAt } from '../protocol/messages.js';
import type { ToolDefinition } from '../sources/offered-tool.js';
import { toLegacyTool } from './legacy-shapes.js';

interface Piece {
  /** Each with a comma before it. */
  readonly modern: Buffer;
  readonly legacy: Buffer;
  /** The resource that shows the tool's results (MCP Apps). */
  readonly viewUri: string | undefined;
}

/** Those of one source's tools that were on for somebody, joined. */
interface Part {
  readonly enabled: readonly ToolEntry[];
  readonly bytes: Buffer;
}

const OPENING = Buffer.from('"tools":[');
const CLOSING = Buffer.from(']');

function toBytes(definition: object): Buffer {
  return Buffer.from(`,${stringifyJson(definition)}`);
}

function toPiece(definition: ToolDefinition): Piece {
  const modern = toBytes(definition);
  const legacy = toLegacyTool(definition);
  return { modern, legacy: legacy === definition ? modern : toBytes(legacy), viewUri: viewUriOf(definition) };
}

function withViewUri(definition: ToolDefinition, uri: string): ToolDefinition {
  const meta = { ...objectAt(definition, '_meta') };
  if ('resourceUri' in objectAt(meta, 'ui')) meta.ui = { ...objectAt(meta, 'ui'), resourceUri: uri };
  if ('ui/resourceUri' in meta) meta['ui/resourceUri'] = uri;
  return { ...definition, _meta: meta };
}

/** Builds users' lists from definitions that are each serialised once. */
export class ToolList {
  private readonly pieces = new WeakMap<ToolEntry, Piece>();
  /** By a source's entries. Most users leave most sources as they are, so one's part is often the next one's too. */
  private readonly lastParts = { modern: new WeakMap<object, Part>(), legacy: new WeakMap<object, Part>() };

  /** `descriptions` take the place of those tools' own. */
  serialise(view: View, isModern: boolean, descriptions?: ReadonlyMap<ToolEntry, string>): Buffer[] {
    const form = isModern ? 'modern' : 'legacy';
    const listed: Buffer[] = [OPENING];
    const { choices } = view;
    for (const { entries } of view.inventory.tools.sections) {
      const enabled = entries.filter(({ item }) => view.isEnabled(item, choices));
      if (descriptions && enabled.some((entry) => descriptions.has(entry))) {
        listed.push(Buffer.concat(enabled.map((entry) => this.pieceFor(view, entry, descriptions.get(entry))[form])));
      } else if (enabled.length > 0) listed.push(this.partFor(view, entries, enabled, form));
    }
    if (listed[1]) listed[1] = listed[1].subarray(1);
    listed.push(CLOSING);
    return listed;
  }

  private partFor(view: View, all: object, enabled: readonly ToolEntry[], form: 'modern' | 'legacy'): Buffer {
    const last = this.lastParts[form].get(all);
    if (last?.enabled.length === enabled.length && last.enabled.every((entry, at) => entry === enabled[at])) {
      return last.bytes;
    }
    const pieces = enabled.map((entry) => this.pieceFor(view, entry));
    const bytes = Buffer.concat(pieces.map((piece) => piece[form]));
    if (pieces.every(({ viewUri }) => viewUri === undefined)) this.lastParts[form].set(all, { enabled, bytes });
    return bytes;
  }

  private pieceFor(view: View, entry: ToolEntry, description?: string): Piece {
    const piece = this.pieces.get(entry) ?? this.prepare(entry);
    const { viewUri } = piece;
    // Whether another server claims the same view depends on the user's servers, so that form is not kept.
    const { source } = entry.section;
    const keeper = viewUri === undefined ? undefined : view.inventory.resources.sourceOfListed(viewUri);
    const isClaimed = viewUri !== undefined && keeper !== undefined && keeper !== source;
    if (!isClaimed && description === undefined) return piece;
    const definition = { ...entry.item.definition, name: entry.name, ...(description && { description }) };
    return toPiece(isClaimed ? withViewUri(definition, qualify(source, viewUri)) : definition);
  }

  private prepare(entry: ToolEntry): Piece {
    const piece = toPiece({ ...entry.item.definition, name: entry.name });
    this.pieces.set(entry, piece);
    return piece;
  }
}
