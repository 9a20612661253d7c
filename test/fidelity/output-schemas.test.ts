import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findOutputSchemaFault } from '../../gateway/sources/servers/output-schemas.js';

const KEYWORDS = `type enum const required properties patternProperties additionalProperties propertyNames dependencies
  items additionalItems contains uniqueItems allOf anyOf oneOf not if then else minimum exclusiveMinimum multipleOf
  minLength maxItems pattern nullable id $id $ref $anchor $defs $comment $async default formatMinimum`.split(/\s+/);

const { schema } = fc.letrec((tie) => ({
  schema: fc.dictionary(fc.constantFrom(...KEYWORDS), tie('value'), { maxKeys: 2, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(true, false, null, 0, 1, 'a', '(', 'string', 'null', '#', '#a', '#/$defs/a', [], ['a'], ['null']),
    tie('schema'),
    tie('schema').map((inner) => [inner]),
    tie('schema').map((inner) => ({ a: inner })),
  ),
}));

test('an output schema that is let through is one that the official 1.x client can compile', () => {
  fc.assert(
    fc.property(schema, (row) => {
      const outputSchema = { type: 'object', properties: { row } };
      fc.pre(findOutputSchemaFault(outputSchema) === undefined);
      new AjvJsonSchemaValidator().getValidator(outputSchema);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  { $defs: { a: { $anchor: 'a' } }, properties: { a: { $ref: '#a' } } },
  { $defs: { a: { $id: 'https://example.com/a.json' } }, properties: { a: { $ref: 'https://example.com/a.json' } } },
  { properties: { id: { type: 'string', nullable: true }, enum: { const: { id: 1 } }, child: { $ref: '#' } } },
])('a sound output schema is let through: %j', (sound) => {
  expect(findOutputSchemaFault({ type: 'object', ...sound })).toBeUndefined();
});
