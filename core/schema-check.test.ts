import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { findSchemaFault } from './schema-check.js';
import { holds } from './test-support/holds.js';

test.each([
  [{ type: 'text' }, 's.type is "text"'],
  [{ properties: { a: 'string' } }, 's.properties.a must be a schema'],
  [{ properties: { a: { required: true } } }, 's.properties.a.required must be a list'],
  [{ properties: [] }, 's.properties must be an object'],
  [{ items: { enum: 'a' } }, 's.items.enum must be a list'],
  [{ anyOf: [{ pattern: '(' }] }, 's.anyOf.pattern is not a valid regular expression'],
  [{ pattern: /a/ }, 's.pattern must be text'],
  [{ patternProperties: { '(': true } }, 's.patternProperties has "(", which is not a valid regular expression'],
  [{ anyOf: { type: 'string' } }, 's.anyOf must be a list'],
  [{ not: [{ type: 'string' }] }, 's.not must be a schema'],
  [{ maxLength: 'ten' }, 's.maxLength must be a number'],
  [{ $ref: '#/$defs/gone' }, 's.$ref points at #/$defs/gone, which does not exist'],
  [{ $ref: '#/constructor' }, 'which does not exist'],
  [{ $ref: '#/%' }, 'which does not exist'],
])('a slip is named with its place: %j', (schema, fault) => {
  expect(findSchemaFault(schema, 's')).toContain(fault);
});

test('a schema that contains itself is refused, with the way out', () => {
  const tree = { type: 'object', properties: {} };
  tree.properties.child = tree;
  expect(findSchemaFault(tree, 's')).toMatch(/^s is nested more than 100 deep.*\$ref/);
});

test.each([
  true,
  { type: ['string', 'null'] },
  { properties: { type: { type: 'string' }, required: true, pattern: {} } },
  { $defs: { 'a/b c': {} }, items: { $ref: '#/$defs/a~1b%20c' } },
  { properties: { inner: { $id: 'inner', $defs: { a: {} }, items: { $ref: '#/$defs/a' } } } },
  { default: { type: 'anything' } },
])('a good schema passes: %j', (schema) => {
  expect(findSchemaFault(schema, 's')).toBeUndefined();
});

test.each(['draft-7', 'draft-2020-12'])('what zod writes as %s passes', (target) => {
  const node = z.object({
    pair: z.tuple([z.email(), z.number().positive()]),
    tags: z.record(z.string(), z.union([z.uuid(), z.null()])),
    get children() {
      return z.array(node);
    },
  });
  expect(findSchemaFault(z.toJSONSchema(z.object({ node }), { target }), 's')).toBeUndefined();
});

test('no JSON makes the check throw', () => {
  const key = fc.constantFrom('type', 'properties', 'patternProperties', 'items', 'anyOf', '$ref', '$id', 'pattern');
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(key, fc.oneof({ maxDepth: 2 }, fc.jsonValue({ maxDepth: 1 }), tie('schema')), { maxKeys: 3 }),
  }));
  return holds(fc.property(schema, (value) => /^s[. ]/.test(findSchemaFault(value, 's') ?? 's is fine')));
});
