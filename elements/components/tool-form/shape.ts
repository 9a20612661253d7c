// What a schema asks for, in the terms of a form. Children are read when they are needed, so recursion is harmless.
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Checker } from './checker.js';
import { LIMITS } from './limits.js';

export interface Choice {
  value: unknown;
  title?: string;
}

export interface Shape {
  kind: 'text' | 'number' | 'choice' | 'object' | 'list' | 'union' | 'json';
  /** With its `$ref` and `allOf` folded in. */
  schema: JsonObject;
  nullable: boolean;
  choices: Choice[];
  branches: Shape[];
  /** The name of the definition that it came from. */
  name?: string;
}

/** References and combinations followed for one field. */
const MAX_STEPS = 200;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
export const propertiesOf = (schema: JsonObject): JsonObject =>
  isJsonObject(schema.properties) ? schema.properties : {};

/** `near` wins, except that properties and their being required add up. */
function merge(far: JsonObject, near: JsonObject): JsonObject {
  const merged = { ...far, ...near };
  if (far.required && near.required)
    merged.required = [...new Set([...listOf(far.required), ...listOf(near.required)])];
  if (far.properties && near.properties) {
    const all = new Map(Object.entries(propertiesOf(far)));
    for (const [key, own] of Object.entries(propertiesOf(near))) {
      all.set(key, all.has(key) ? { allOf: [all.get(key), own] } : own);
    }
    merged.properties = Object.fromEntries(all);
  }
  return merged;
}

function typesOf(schema: JsonObject): unknown[] {
  if (schema.type) return [schema.type].flat();
  if (schema.properties || schema.additionalProperties) return ['object'];
  return schema.items || schema.prefixItems ? ['array'] : [];
}

const KINDS = new Map<unknown, Shape['kind']>([
  ['string', 'text'],
  ['number', 'number'],
  ['integer', 'number'],
  ['object', 'object'],
  ['array', 'list'],
]);

function shape(kind: Shape['kind'], schema: JsonObject, more?: Partial<Shape>): Shape {
  return { kind, schema, nullable: false, choices: [], branches: [], ...more };
}

function choiceOf(schema: JsonObject, choices: Choice[]): Shape {
  if (!choices.length || choices.length > LIMITS.choices) return shape('json', schema);
  return shape('choice', schema, { choices, nullable: choices.some(({ value }) => value === null) });
}

const isNull = ({ choices }: Shape): boolean => choices.length === 1 && choices[0]?.value === null;

/** `own` is what the schema says beside its alternatives. */
function unionOf(own: JsonObject, all: Shape[]): Shape {
  const branches = all
    .flatMap((branch) => (branch.kind === 'union' ? branch.branches : branch))
    .filter((branch) => !isNull(branch));
  const nullable = all.some((branch) => branch.nullable);
  if (all.every((branch) => branch.kind === 'choice')) {
    const titled = ({ choices, schema }: Shape): Choice[] =>
      choices.length === 1 ? [{ value: choices[0]?.value, title: choices[0]?.title ?? textOf(schema.title) }] : choices;
    return choiceOf(branches.length === 1 ? { ...branches[0]?.schema, ...own } : own, all.flatMap(titled));
  }
  const [only] = branches;
  if (only && branches.length === 1) return { ...only, schema: merge(only.schema, own), nullable };
  return shape('union', own, { branches, nullable });
}

export class Shapes {
  readonly checker: Checker;
  readonly #known = new Map<unknown, Shape>();
  #steps = 0;

  constructor(checker: Checker) {
    this.checker = checker;
  }

  of(schema: unknown): Shape {
    let found = this.#known.get(schema);
    if (found) return found;
    this.#steps = 0;
    try {
      found = this.#read(this.#fold(schema));
      if (schema === false) found = shape('json', { not: {} });
    } catch {
      // A reference to elsewhere, or one that only leads to itself.
      const { title, description } = schema as JsonObject;
      found = shape('json', { title, description });
    }
    this.#known.set(schema, found);
    return found;
  }

  /** The shape of a list's item at `index`; undefined where a tuple has ended. */
  item({ schema }: Shape, index: number): Shape | undefined {
    const tuple = listOf(schema.prefixItems ?? schema.items);
    const rest = Array.isArray(schema.items) ? schema.additionalItems : schema.items;
    const item = index < tuple.length ? tuple[index] : rest;
    return item === false ? undefined : this.of(item);
  }

  /** The shape of an entry that `properties` does not name. */
  entry({ schema }: Shape): Shape {
    // Which pattern applies depends on a name that is still being typed, so the check of the whole judges those.
    return this.of(schema.patternProperties ? true : schema.additionalProperties);
  }

  #fold(schema: unknown): JsonObject {
    if (!isJsonObject(schema)) return {};
    const { $ref, allOf, ...own } = schema;
    if ($ref === undefined && allOf === undefined) return own;
    const parts = [...($ref === undefined ? [] : [this.checker.target(schema)]), ...listOf(allOf)];
    this.#steps += parts.length;
    if (this.#steps > MAX_STEPS || parts.includes(undefined)) throw new RangeError('Cannot be followed');
    const { title, ...inherited } = parts.map((part) => this.#fold(part)).reduce(merge, {});
    // A definition's title names a type, not the field that uses it.
    return merge({ ...inherited, definition: title ?? inherited.definition }, own);
  }

  #read(schema: JsonObject): Shape {
    return { name: textOf(schema.definition), ...this.#classify(schema) };
  }

  #classify(schema: JsonObject): Shape {
    if (Object.hasOwn(schema, 'const')) return choiceOf(schema, [{ value: schema.const }]);
    if (Array.isArray(schema.enum)) {
      const titles = listOf(schema.enumNames);
      return choiceOf(
        schema,
        schema.enum.map((value, index) => ({ value, title: textOf(titles[index]) })),
      );
    }
    const { anyOf, oneOf, ...own } = schema;
    const { title: _title, description: _description, default: _default, definition: _name, ...shared } = own;
    const alternatives = listOf(oneOf ?? anyOf).map((branch) => this.#fold(branch));
    // Alternatives that only add rules, such as "this or that is required", leave the fields as they are.
    const differ = (branch: JsonObject): boolean =>
      ['type', 'properties', 'items', 'const', 'enum', 'anyOf', 'oneOf'].some((key) => Object.hasOwn(branch, key));
    if (alternatives.some(differ)) {
      if (++this.#steps > MAX_STEPS) throw new RangeError('Cannot be followed');
      return unionOf(
        own,
        alternatives.map((branch) => this.#read(merge(shared, branch))),
      );
    }
    const types = typesOf(schema);
    if (types.length > 1) {
      const { type: _type, ...untyped } = own;
      return unionOf(
        untyped,
        types.map((type) => this.#classify({ ...shared, type: textOf(type) ?? 'any' })),
      );
    }
    if (types[0] === 'boolean') return choiceOf(schema, [{ value: true }, { value: false }]);
    if (types[0] === 'null') return choiceOf(schema, [{ value: null }]);
    return shape(KINDS.get(types[0]) ?? 'json', schema);
  }
}
