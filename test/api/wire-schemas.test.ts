import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { describeWireTypes } from '../../scripts/wire-schemas.mjs';

const folder = mkdtempSync(join(tmpdir(), 'toolbay-wire-'));
afterAll(() => rmSync(folder, { recursive: true }));

function describeSource(source: string) {
  const file = join(folder, 'routes.ts');
  writeFileSync(file, source);
  return JSON.parse(JSON.stringify(describeWireTypes([file])));
}
const routeWith = (type: string) => `route('GET /a', { operationId: 'getA', response: wireType<${type}>() });`;

test("a route's type becomes an open schema, with its JSDoc and its components", () => {
  const { operations, components } = describeSource(`
    type Integer = number;
    interface Group { parent?: Group }
    interface Base {
      /** How many. */
      count: Integer;
    }
    interface Answer extends Base {
      share?: number;
      kind: 'b' | 'a' | (string & {});
      held?: true;
      groups: readonly Group[];
      flags: Record<string, boolean | null>;
    }
    ${routeWith('Answer')}`);
  const group = { $ref: '#/components/schemas/Group' };
  expect(components).toEqual({ Group: { type: 'object', properties: { parent: group } } });
  expect(operations.getA.response).toEqual({
    type: 'object',
    properties: {
      count: expect.objectContaining({ type: 'integer', description: 'How many.' }),
      share: { type: 'number' },
      kind: { anyOf: [{ type: 'string', enum: ['a', 'b'] }, { type: 'string' }] },
      held: { type: 'boolean', const: true },
      groups: { type: 'array', items: group },
      flags: { type: 'object', additionalProperties: { anyOf: [{ type: 'boolean' }, { type: 'null' }] } },
    },
    required: ['count', 'kind', 'groups', 'flags'],
  });
});

test.each([
  [routeWith('{ at: Date }'), /getA\.response\.at.*no JSON Schema/],
  [`import type { A } from './elsewhere.js'; ${routeWith('A[]')}`, /getA\.response\[\]: there is no JSON Schema/],
  [`import type { A } from './elsewhere.js'; interface B extends A {} ${routeWith('B')}`, /no JSON Schema for A\b/],
  [`interface A { next?: A } ${routeWith('A')}`, /contains itself/],
  ['const shared = wireType<string>();', /in a route whose operationId/],
])('the build refuses %s', (source, message) => {
  expect(() => describeSource(source)).toThrow(message);
});
