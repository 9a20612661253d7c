// The SDK's 1.x client compiles every output schema as it lists tools, and one that does not compile fails the list.
import { asText, isJsonObject, type JsonObject } from '../../../core/json.js';
import { findSchemaFault } from '../../../core/schema-check.js';
import { withPlainNumbers } from '../../protocol/json.js';

const SCHEMA_MAPS = new Set(['properties', 'patternProperties', '$defs', 'definitions', 'dependencies']);
const SCHEMA_HOLDERS = new Set([
  ...['items', 'additionalItems', 'additionalProperties', 'contains', 'propertyNames'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
]);
const KEYWORD_TYPES = {
  exclusiveMinimum: 'number',
  exclusiveMaximum: 'number',
  uniqueItems: 'boolean',
  format: 'string',
  $ref: 'string',
  $id: 'string',
};
const ANCHOR = /^[A-Za-z_][\w.-]*$/;
/** Additions of the client's validator, which it refuses in most places. */
const VALIDATOR_KEYWORD = /^(\$async|format(Exclusive)?(Min|Max)imum)$/;

function* schemasIn(schema: unknown): Generator<JsonObject> {
  if (!isJsonObject(schema)) return;
  yield schema;
  for (const [key, value] of Object.entries(schema)) {
    const children = SCHEMA_MAPS.has(key) ? Object.values(value ?? {}) : SCHEMA_HOLDERS.has(key) ? [value].flat() : [];
    for (const child of children) yield* schemasIn(child);
  }
}

/** The last segment of a reference or an id, which is the same whether it is written relative or absolute. */
function lastSegment(reference: string): string {
  return reference.replace(/#(\/.*)?$/s, '').replace(/^.*[/#]/s, '');
}

/** The draft-07 keyword, which holds schemas and lists of names. */
function findDependenciesFault({ dependencies = {} }: JsonObject, root: unknown): string | undefined {
  if (!isJsonObject(dependencies)) return ' has dependencies that are not an object';
  const schemas = Object.values(dependencies).filter((child) => !Array.isArray(child));
  return schemas.map((child) => findSchemaFault(child, ' has a fault in dependencies', root)).find(Boolean);
}

function findCompileFault(schema: JsonObject, targets: ReadonlySet<string>): string | undefined {
  for (const [key, type] of Object.entries(KEYWORD_TYPES)) {
    if (key in schema && typeof schema[key] !== type) return ` has a ${key} that is not a ${type}`;
  }
  if (Array.isArray(schema.enum) && schema.enum.length === 0) return ' has an empty enum';
  if ('id' in schema) return ' has the keyword id, which is now $id';
  if ('nullable' in schema && !('type' in schema)) return ' has nullable without a type';
  const foreign = Object.keys(schema).find((key) => VALIDATOR_KEYWORD.test(key));
  if (foreign) return ` has ${foreign}, which is not JSON Schema`;
  if ('$anchor' in schema && !ANCHOR.test(asText(schema.$anchor))) return ' has an $anchor that is not a plain name';
  const { $ref } = schema;
  return typeof $ref === 'string' && !targets.has(lastSegment($ref))
    ? ` refers to ${$ref}, which it does not hold`
    : undefined;
}

/** Returns the fault, as the end of a sentence that starts with the schema's place. */
export function findOutputSchemaFault(outputSchema: unknown): string | undefined {
  const plain = withPlainNumbers(outputSchema);
  const fault = findSchemaFault(plain, '');
  if (fault) return fault;
  const schemas = [...schemasIn(plain)];
  const targets = new Set(['']);
  for (const { $id, $anchor } of schemas) {
    for (const name of [$id, $anchor]) if (typeof name === 'string') targets.add(lastSegment(name));
  }
  return schemas
    .map((schema) => findCompileFault(schema, targets) ?? findDependenciesFault(schema, plain))
    .find(Boolean);
}
