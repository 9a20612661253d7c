import { isJsonObject, type JsonObject } from './json.js';

const TYPES: readonly unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'];
const SCHEMA_HOLDERS = [
  ...['items', 'prefixItems', 'additionalItems', 'additionalProperties', 'contains', 'propertyNames'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
];

function resolves(root: JsonObject, reference: string): boolean {
  let target: unknown = root;
  for (const step of reference.split('/').slice(1)) {
    const key = decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~');
    target = typeof target === 'object' && target !== null ? (target as JsonObject)[key] : undefined;
  }
  return target !== undefined;
}

function ownFault(schema: JsonObject, root: JsonObject): string | undefined {
  const { type, required, pattern, $ref } = schema;
  if (type !== undefined && ![type].flat().every((name) => TYPES.includes(name))) {
    return `type is ${JSON.stringify(type)}; use one of ${TYPES.join(', ')}`;
  }
  if (required !== undefined && !(Array.isArray(required) && required.every((name) => typeof name === 'string'))) {
    return 'required must be a list of property names';
  }
  if (schema.enum !== undefined && !Array.isArray(schema.enum)) return 'enum must be a list';
  try {
    if (typeof pattern === 'string') new RegExp(pattern, 'u');
  } catch {
    return 'pattern is not a valid regular expression';
  }
  try {
    if (typeof $ref !== 'string' || !$ref.startsWith('#/') || resolves(root, $ref)) return undefined;
  } catch {
    // A reference that cannot be decoded points at nothing either.
  }
  return `$ref points at ${$ref}, which does not exist`;
}

/** Finds the slips that make a JSON Schema unusable, which validators report late or not at all. */
export function findSchemaFault(schema: unknown, path: string, root: unknown = schema): string | undefined {
  if (typeof schema === 'boolean') return undefined;
  if (!isJsonObject(schema)) return `${path} must be a schema, such as { "type": "string" }`;
  const base = typeof schema.$id === 'string' && !schema.$id.startsWith('#') ? schema : (root as JsonObject);
  const own = ownFault(schema, base);
  if (own) return `${path}.${own}`;

  const children: [string, unknown][] = [];
  for (const key of SCHEMA_MAPS) {
    const map = schema[key];
    if (map === undefined) continue;
    if (!isJsonObject(map)) return `${path}.${key} must be an object`;
    for (const [name, child] of Object.entries(map)) children.push([`${key}.${name}`, child]);
  }
  for (const key of SCHEMA_HOLDERS) {
    for (const child of schema[key] === undefined ? [] : [schema[key]].flat()) children.push([key, child]);
  }
  for (const [step, child] of children) {
    const fault = findSchemaFault(child, `${path}.${step}`, base);
    if (fault) return fault;
  }
  return undefined;
}
