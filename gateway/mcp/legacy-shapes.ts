// Converts tools and results that 2026-07-28 allows, but earlier clients refuse, to a form that they accept.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { parseJson, stringifyJson } from '../protocol/json.js';
import { objectAt } from '../protocol/messages.js';
import type { ToolDefinition } from '../sources/offered-tool.js';

/** Earlier revisions need structured output to be an object. */
function hasNonObjectOutput({ outputSchema }: ToolDefinition): boolean {
  return isJsonObject(outputSchema) && outputSchema.type !== 'object';
}

function wrapOutputSchema(schema: JsonObject): JsonObject {
  const { $schema, ...inner } = schema;
  const moved = stringifyJson(inner).replace(/"\$ref":"#(?=[/"])/g, '"$ref":"#/properties/result');
  return {
    $schema,
    type: 'object',
    properties: { result: '$id' in inner ? inner : parseJson(moved) },
    required: ['result'],
  };
}

/** Earlier revisions need a property's schema to be an object, so `true` and `false` become their equivalents. */
function replaceBooleanSchemas(schema: JsonObject): JsonObject {
  const properties = Object.entries(objectAt(schema, 'properties'));
  if (!properties.some(([, property]) => typeof property === 'boolean')) return schema;
  const replaced = properties.map(([name, value]) => [
    name,
    value === true ? {} : value === false ? { not: {} } : value,
  ]);
  return { ...schema, properties: Object.fromEntries(replaced) };
}

/** Returns the same object when nothing needs to change. */
export function toLegacyTool(definition: ToolDefinition): ToolDefinition {
  const inputSchema = replaceBooleanSchemas(definition.inputSchema);
  const output = definition.outputSchema as JsonObject | undefined;
  const outputSchema =
    output && (hasNonObjectOutput(definition) ? wrapOutputSchema(output) : replaceBooleanSchemas(output));
  const isSame = inputSchema === definition.inputSchema && outputSchema === output;
  return isSame ? definition : { ...definition, inputSchema, outputSchema };
}

/** Wraps a result as its tool's schema was wrapped. */
export function toLegacyResult(result: JsonObject, definition: ToolDefinition): JsonObject {
  const { structuredContent } = result;
  if (structuredContent === undefined) return result;
  const needsWrapping =
    hasNonObjectOutput(definition) || (structuredContent !== null && !isJsonObject(structuredContent));
  return needsWrapping ? { ...result, structuredContent: { result: structuredContent } } : result;
}
