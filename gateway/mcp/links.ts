// Results pass unchanged, except that a URI which would lead to another server's resource is qualified.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { createUriExposer } from '../catalog/resources.js';
import type { ToolEntry, View } from '../catalog/view.js';
import type { Source } from '../sources/source.js';
import { toLegacyResult } from './legacy-shapes.js';

/** Edits one result's content blocks in place. */
export function exposeBlocks(view: View, source: Source, blocks: readonly unknown[]): void {
  const expose = createUriExposer(view, source);
  for (const block of blocks) {
    if (!isJsonObject(block)) continue;
    const resource = block.type === 'resource_link' ? block : block.type === 'resource' && block.resource;
    if (isJsonObject(resource) && typeof resource.uri === 'string') resource.uri = expose(resource.uri);
  }
}

export function exposeToolResult(view: View, entry: ToolEntry, result: JsonObject, isModern: boolean): JsonObject {
  if (Array.isArray(result.content)) exposeBlocks(view, entry.section.source, result.content);
  return isModern ? result : toLegacyResult(result, entry.item.definition);
}

export function objectsIn(result: JsonObject | undefined, key: string): JsonObject[] {
  const list = result?.[key];
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}
