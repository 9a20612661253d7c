import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ToolEntry, View } from '../catalog/view.js';
import { stringifyJson } from '../protocol/json.js';
import type { ToolDefinition } from '../sources/offered-tool.js';

/** Before 2026-07-28 structured output had to be an object, and those clients refuse a list that says otherwise. */
function hasBareOutput({ outputSchema }: ToolDefinition): boolean {
  return isJsonObject(outputSchema) && outputSchema.type !== 'object';
}

function wrapOutputSchema(schema: JsonObject): JsonObject {
  const { $schema, ...inner } = schema;
  const moved = stringifyJson(inner).replace(/"\$ref":"#(?=[/"])/g, '"$ref":"#/properties/result');
  return {
    $schema,
    type: 'object',
    properties: { result: '$id' in inner ? inner : JSON.parse(moved) },
    required: ['result'],
  };
}

/** Wraps a result for a legacy client as its tool's schema was wrapped. */
export function toLegacyResult(result: JsonObject, { item }: ToolEntry): JsonObject {
  const { structuredContent } = result;
  if (structuredContent === undefined) return result;
  const needsWrapping =
    hasBareOutput(item.definition) || (structuredContent !== null && !isJsonObject(structuredContent));
  if (needsWrapping) return { ...result, structuredContent: { result: structuredContent } };
  return result;
}

/** Builds users' lists from definitions that are each serialised once. */
export class ToolList {
  private readonly pieces = new WeakMap<ToolEntry, { modern: string; legacy: string }>();

  serialise(view: View, isModern: boolean): string {
    const listed: string[] = [];
    for (const { entries } of view.inventory.tools.sections) {
      for (const entry of entries) {
        if (!view.isEnabled(entry.item)) continue;
        const piece = this.pieces.get(entry) ?? this.prepare(entry);
        listed.push(isModern ? piece.modern : piece.legacy);
      }
    }
    return `"tools":[${listed.join(',')}]`;
  }

  private prepare(entry: ToolEntry): { modern: string; legacy: string } {
    const definition = { ...entry.item.definition, name: entry.name };
    const modern = stringifyJson(definition);
    const outputSchema =
      hasBareOutput(definition) && wrapOutputSchema(entry.item.definition.outputSchema as JsonObject);
    const piece = { modern, legacy: outputSchema ? stringifyJson({ ...definition, outputSchema }) : modern };
    this.pieces.set(entry, piece);
    return piece;
  }
}
