import { dereference, type OutputUnit, type Schema, validate } from '@cfworker/json-schema';
import { isJsonObject, type JsonObject } from '../../../core/json.js';

/** The formats that are checked, each with an example. Any other is a hint, as JSON Schema has it. */
export const FORMAT_EXAMPLES = new Map([
  ['date', '2030-01-31'],
  ['time', '09:30:00Z'],
  ['date-time', '2030-01-31T09:30:00Z'],
  ['email', 'name@example.com'],
  ['uri', 'https://example.com/page'],
  ['uuid', '123e4567-e89b-42d3-a456-426614174000'],
  ['ipv4', '192.0.2.1'],
  ['ipv6', '2001:db8::1'],
]);

/** A few references that each name the next twice take for ever to follow. */
const MAX_REFERENCES = 20_000;
const DATA_KEYWORDS = ['const', 'default', 'enum', 'examples'];
const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'];

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

/** Takes out what only the server can judge, such as a pattern in Python's dialect, and reads older spellings. */
function relax(schema: unknown): void {
  if (Array.isArray(schema)) for (const part of schema) relax(part);
  if (!isJsonObject(schema)) return;
  if (typeof schema.pattern === 'string' && !compiles(schema.pattern)) delete schema.pattern;
  if (typeof schema.format === 'string' && schema.format !== 'password' && !FORMAT_EXAMPLES.has(schema.format)) {
    delete schema.format;
  }
  if (schema.nullable === true && typeof schema.type === 'string') schema.type = [schema.type, 'null'];
  if (schema.nullable === true && Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum.push(null);
  for (const [exclusive, bound] of Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' })) {
    if (typeof schema[exclusive] === 'boolean') schema[exclusive] = schema[exclusive] ? schema[bound] : undefined;
  }
  // The validator would take draft 4's `id` for an address, and zod writes it beside every named definition.
  delete schema.id;
  for (const [key, child] of Object.entries(schema)) {
    if (!DATA_KEYWORDS.includes(key))
      relax(SCHEMA_MAPS.includes(key) && isJsonObject(child) ? Object.values(child) : child);
  }
}

/** Checks values against one schema and its parts. It never fetches a reference, and compiles no code. */
export class Checker {
  readonly root: JsonObject;
  readonly #lookup: Record<string, Schema | boolean>;

  /** Changes `schema` in place, and throws when it cannot be read. */
  constructor(schema: JsonObject) {
    relax(schema);
    this.root = schema;
    this.#lookup = dereference(schema);
  }

  /** What a part's `$ref` points at, if that is inside the schema. */
  target(part: JsonObject): unknown {
    return this.#lookup[(part as Schema).__absolute_ref__ ?? ''];
  }

  /** Empty when the value fits, and also when it cannot be checked: the server checks it again. */
  errors(value: unknown, part: JsonObject = this.root): OutputUnit[] {
    let followed = 0;
    const lookup = new Proxy(this.#lookup, {
      get(known, address: string) {
        if (++followed > MAX_REFERENCES) throw new RangeError('Too many references');
        return known[address] ?? true;
      },
    });
    try {
      return validate(value, part, '2020-12', lookup, false).errors;
    } catch {
      return [];
    }
  }
}
