import { isJsonObject, type JsonObject } from '../../core/json.js';

export type ModelSchema = JsonObject & { type: 'object'; properties: JsonObject };

/** Every form that the branches give each property. */
function propertiesOf(branches: unknown[]): Map<string, unknown[]> {
  const forms = new Map<string, unknown[]>();
  for (const branch of branches) {
    if (!isJsonObject(branch) || !isJsonObject(branch.properties)) continue;
    for (const [name, form] of Object.entries(branch.properties)) {
      const known = forms.get(name) ?? [];
      known.push(form);
      forms.set(name, known);
    }
  }
  return forms;
}

/**
 * Model APIs refuse a whole request when one tool's schema has a choice at its top, or has no `properties`.
 * So the branches' properties are offered side by side; the tool itself still checks its real schema.
 */
export function toModelSchema(schema: JsonObject = {}): ModelSchema {
  const { allOf, anyOf, oneOf, not: _not, enum: _enum, properties, ...rest } = schema;
  const offered = [...propertiesOf([allOf, anyOf, oneOf].flat())].map(([name, forms]) => [
    name,
    forms.length === 1 ? forms[0] : { anyOf: forms },
  ]);
  return {
    ...rest,
    type: 'object',
    properties: { ...Object.fromEntries(offered), ...(isJsonObject(properties) && properties) },
  };
}
