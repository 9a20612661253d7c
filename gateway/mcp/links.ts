// Results pass unchanged, but for a URI in them that would lead to another server's resource.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { exposeUri } from '../catalog/resources.js';
import type { ToolEntry, View } from '../catalog/view.js';
import type { Source } from '../sources/source.js';
import { toLegacyResult } from './legacy-shapes.js';

/** Edits a content block in place. */
export function exposeBlock(view: View, source: Source, block: unknown): void {
  if (!isJsonObject(block)) return;
  const holder = block.type === 'resource_link' ? block : block.type === 'resource' && block.resource;
  if (isJsonObject(holder) && typeof holder.uri === 'string') holder.uri = exposeUri(view, source, holder.uri);
}

export function exposeToolResult(view: View, entry: ToolEntry, result: JsonObject, isModern: boolean): JsonObject {
  if (Array.isArray(result.content)) for (const block of result.content) exposeBlock(view, entry.section.source, block);
  return isModern ? result : toLegacyResult(result, entry.item.definition);
}

export function objectsIn(result: JsonObject | undefined, key: string): JsonObject[] {
  const list = result?.[key];
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}
