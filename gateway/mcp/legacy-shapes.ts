// What 2026-07-28 allows in a tool and its result but earlier clients refuse, put in a form that they take.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { parseJson, stringifyJson } from '../protocol/json.js';
import { objectAt } from '../protocol/messages.js';
import type { ToolDefinition } from '../sources/offered-tool.js';

/** Structured output had to be an object. */
function hasBareOutput({ outputSchema }: ToolDefinition): boolean {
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

/** A property's schema had to be an object too, and `true` and `false` each have an equal among objects. */
function spellOutProperties(schema: JsonObject): JsonObject {
  const properties = Object.entries(objectAt(schema, 'properties'));
  if (!properties.some(([, property]) => typeof property === 'boolean')) return schema;
  const spelled = properties.map(([name, value]) => [
    name,
    value === true ? {} : value === false ? { not: {} } : value,
  ]);
  return { ...schema, properties: Object.fromEntries(spelled) };
}

/** Returns the same object when nothing needs to change. */
export function toLegacyTool(definition: ToolDefinition): ToolDefinition {
  const inputSchema = spellOutProperties(definition.inputSchema);
  const output = definition.outputSchema as JsonObject | undefined;
  const outputSchema = output && (hasBareOutput(definition) ? wrapOutputSchema(output) : spellOutProperties(output));
  const isSame = inputSchema === definition.inputSchema && outputSchema === output;
  return isSame ? definition : { ...definition, inputSchema, outputSchema };
}

/** Wraps a result as its tool's schema was wrapped. */
export function toLegacyResult(result: JsonObject, definition: ToolDefinition): JsonObject {
  const { structuredContent } = result;
  if (structuredContent === undefined) return result;
  const needsWrapping = hasBareOutput(definition) || (structuredContent !== null && !isJsonObject(structuredContent));
  return needsWrapping ? { ...result, structuredContent: { result: structuredContent } } : result;
}
