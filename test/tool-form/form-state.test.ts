// The form's model needs no browser, so it is tried here against zod's and the reference servers' real schemas.
import { createRequire } from 'node:module';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { countFields, type Draft, DraftBuilder, shownChildren } from '../../elements/components/tool-form/draft.js';
import { FormState, schemaText } from '../../elements/components/tool-form/form-state.js';
import { LIMITS } from '../../elements/components/tool-form/limits.js';
import { PYDANTIC, SEARCH } from '../../elements/components/tool-form/test-support/schemas.js';

const stateOf = (schema: unknown, value?) => new FormState(schemaText(schema), value);
const messages = (state: FormState) => state.problems.map(({ path, message }) => `${path.join('.')} ${message[0]}`);
const flat = (draft: Draft): Draft[] => [draft, ...shownChildren(draft).flatMap(flat)];
const jsonFields = (state: FormState) => flat(state.root).filter(({ kind }) => kind === 'json');

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree).optional();
  },
});
const Zod = z.object({
  email: z.email(),
  when: z.iso.datetime().nullish(),
  id: z.union([z.string(), z.int().positive()]),
  point: z.tuple([z.number(), z.number()]),
  level: z.enum(['low', 'high']).nullable(),
  shape: z.discriminatedUnion('is', [
    z.object({ is: z.literal('circle'), r: z.number() }),
    z.object({ is: z.literal('box'), w: z.number() }),
  ]),
  env: z.record(z.string(), z.string()),
  tree: Tree,
});
const ZOD_VALUE = {
  ...{ email: 'a@example.com', when: null, id: 7, point: [1, 2], level: null, shape: { is: 'box', w: 2 } },
  ...{ env: { A: '' }, tree: { name: 'a', children: [{ name: 'b', children: [] }] } },
};

/** Adds one item to each list, opens each object and types something in each empty field. */
function fillIn(state: FormState, draft = state.root): void {
  const builder = new DraftBuilder(state.shapes);
  if (draft.kind === 'list' && !draft.children.length) builder.addItem(draft);
  if (draft.kind === 'object') builder.open(draft);
  if (draft.kind === 'text') draft.text ||= 'text';
  if (draft.kind === 'number') draft.text ||= '1';
  if (draft.kind === 'choice' && draft.chosen < 0) draft.chosen = 0;
  for (const child of shownChildren(draft)) fillIn(state, child);
}

describe('a form from a schema', () => {
  it.each([
    ['everything', 'stdio'],
    ['filesystem', import.meta.dirname],
    ['memory', ''],
  ])('has a real field for every argument of server-%s', async (name, argument) => {
    const script = createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`);
    const client = new Client({ name: 'form-test', version: '1' });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [script, argument], stderr: 'ignore' }),
    );
    const { tools } = await client.listTools().finally(() => client.close());
    expect(tools.length).toBeGreaterThan(5);
    for (const tool of tools) {
      const state = stateOf(tool.inputSchema);
      fillIn(state);
      state.check();
      expect([tool.name, state.schemaError, jsonFields(state), messages(state)]).toEqual([
        tool.name,
        undefined,
        [],
        [],
      ]);
      expect(Object.keys(state.value ?? {})).toEqual(Object.keys(tool.inputSchema.properties ?? {}));
    }
  });

  it.each(['draft-2020-12', 'draft-7', 'openapi-3.0'])(
    'has real fields for zod’s %s output, and finds each error',
    (target) => {
      const schema = z.toJSONSchema(Zod, { target });
      const state = stateOf(schema, ZOD_VALUE);
      expect([state.value, jsonFields(state), messages(state)]).toEqual([ZOD_VALUE, [], []]);
      const tree = { name: 'a', children: [{}] };
      expect(
        messages(stateOf(schema, { ...ZOD_VALUE, email: 'a', id: 0, shape: { is: 'box' }, tree, more: 1 })),
      ).toEqual([
        'email formFormat',
        'id formAbove',
        'shape.w formRequired',
        'tree.children.0.name formRequired',
        'more formNotAllowed',
      ]);
    },
  );

  it('holds any arguments exactly, through both views, whatever the schema says', () => {
    const schemas = [PYDANTIC, SEARCH, z.toJSONSchema(Zod), {}];
    const keys = fc.constantFrom(
      ...schemas.flatMap((schema) => Object.keys(schema.properties ?? {})),
      ...['kind', 'name', 'next', 'is', '', '__proto__', 'constructor', 'a/b'],
    );
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof(
        { depthSize: 'small' },
        fc.constantFrom(null, true, false, '', ' ', '12', '1e999', 'cat', 'box', 'small', 'a\r\nb', 0, -1, 0.1, 1e21),
        fc.string(),
        fc.array(tie('json'), { maxLength: 3 }),
        fc.dictionary(keys, tie('json'), { maxKeys: 4 }),
      ),
    }));
    const property = fc.property(fc.constantFrom(...schemas), fc.dictionary(keys, json), (schema, generated) => {
      const text = JSON.stringify(generated);
      const state = stateOf(schema, JSON.parse(text));
      expect(state.value).toEqual(JSON.parse(text));
      expect(state.show('json')).toBe(true);
      expect(JSON.parse(state.json)).toEqual(JSON.parse(text));
      const typed = stateOf(schema);
      typed.show('json');
      typed.json = text;
      typed.check();
      expect(typed.show('form')).toBe(true);
      expect(typed.value).toEqual(JSON.parse(text));
    });
    fc.assert(property, { seed: 5, numRuns: 250 });
  });

  it('checks rules that span fields', () => {
    const properties = { a: { type: 'string' }, b: { type: 'string' } };
    expect(messages(stateOf({ properties, dependentRequired: { a: ['b'] } }, { a: 'x' }))).toEqual(['b formRequired']);
    const either = { properties, anyOf: [{ required: ['a'] }, { required: ['b'] }] };
    expect(stateOf(either).problems[0].message).toEqual(['formNotChoice', { choices: 'a, b' }]);
    expect(messages(stateOf(either, { b: 'x' }))).toEqual([]);
  });

  it('joins allOf, and leaves to the server a pattern or a reference that it cannot use', () => {
    const state = stateOf(
      {
        allOf: [
          { properties: { a: { type: 'string', pattern: '(?P<x>a)', minLength: 2 } } },
          { properties: { far: { $ref: 'https://example.com/far.json' } }, required: ['a'] },
        ],
      },
      { a: 'b', far: 1 },
    );
    expect(state.root.children.map(({ kind }) => kind)).toEqual(['text', 'json']);
    expect(messages(state)).toEqual(['a formMinLength']);
  });

  it('opens for any JSON given as a schema', () => {
    const keyword = fc.constantFrom(
      ...'type properties items prefixItems anyOf oneOf allOf enum const default required $ref $id minItems title additionalProperties a'.split(
        ' ',
      ),
    );
    const { part } = fc.letrec((tie) => ({
      part: fc.oneof(
        { depthSize: 'small' },
        fc.constantFrom(null, true, false, 1e9, '#', 'a', 'object', 'array', 'string', 'boolean', 'null'),
        fc.array(tie('part'), { maxLength: 3 }),
        fc.dictionary(keyword, tie('part'), { maxKeys: 5 }),
      ),
    }));
    const property = fc.property(fc.dictionary(keyword, part), fc.boolean(), (inner, isTop) => {
      const state = stateOf(isTop ? inner : { properties: { a: inner }, required: ['a'] });
      expect(countFields(state.root)).toBeLessThanOrEqual(2 * LIMITS.fields);
    });
    fc.assert(property, { seed: 5, numRuns: 600 });
  });
});

describe('a form’s limits', () => {
  const many = (count: number, make: (index: number) => unknown) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`p${index}`, make(index)]));

  it('ends a schema that requires itself in JSON fields', () => {
    const properties = many(5, () => ({ $ref: '#' }));
    const state = stateOf({ properties, required: Object.keys(properties) });
    expect(countFields(state.root)).toBeLessThanOrEqual(LIMITS.fields);
    expect(Math.max(...flat(state.root).map(({ depth }) => depth))).toBe(LIMITS.fieldDepth);
  });

  it('gives up on references that double at each step', () => {
    const next = (index: number) => ({ $ref: `#/$defs/p${index + 1}` });
    for (const keyword of ['allOf', 'anyOf']) {
      const $defs = { ...many(60, (index) => ({ [keyword]: [next(index), next(index)] })), p60: { type: 'string' } };
      const state = stateOf({ $defs, properties: { a: next(0) } }, { a: 'x' });
      expect([state.value, jsonFields(state).length]).toEqual([{ a: 'x' }, 1]);
    }
  });

  it('edits a long list or a wide object as JSON, whole', () => {
    const tags = Array.from({ length: LIMITS.listItems + 1 }, (_, index) => `t${index}`);
    const long = stateOf(SEARCH, { query: 'q', tags });
    expect([long.value?.tags, jsonFields(long).map(({ key }) => key)]).toEqual([tags, ['tags', 'extra']]);
    const wide = stateOf({ properties: many(LIMITS.fields + 1, () => ({ type: 'string' })) }, { p7: 'x' });
    expect([wide.root.kind, wide.value]).toEqual(['json', { p7: 'x' }]);
  });

  it('refuses JSON that is too long or too deep, and keeps it', () => {
    const state = stateOf(SEARCH);
    state.show('json');
    for (const [text, message] of [
      ['['.repeat(100_000), 'formTooDeep'],
      [`"${'x'.repeat(LIMITS.characters)}"`, 'formTooLong'],
    ]) {
      state.json = text;
      state.check();
      expect([messages(state), state.show('form'), state.json === text]).toEqual([[` ${message}`], false, true]);
    }
  });

  it('sets aside a schema that is too large or contains itself, and still takes arguments', () => {
    const loop = { properties: {} };
    loop.properties = { loop };
    for (const schema of [loop, { description: 'x'.repeat(LIMITS.characters) }]) {
      const state = stateOf(schema, { a: 1 });
      expect([state.schemaError?.[0], state.value]).toEqual(['formSchemaTooLarge', { a: 1 }]);
    }
  });
});
