import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createTool } from './create-tool.js';
import { holds } from './test-support/holds.js';

const context = { user: 'ada', signal: new AbortController().signal, progress() {} };
const inputSchema = {
  type: 'object',
  properties: { city: { type: 'string' }, days: { type: 'array', items: { type: 'integer' } } },
  required: ['city'],
  additionalProperties: false,
};
const definition = { name: 'forecast', description: 'The weather.', inputSchema, handler: () => 'Sunny' };
const run = (changes, args = { city: 'Oslo' }) => createTool({ ...definition, ...changes }).run(args, context);
const faultsOf = async (args) => (await run({}, args)).content[0].text.split('\n').slice(1);

test('a handler gets the arguments and the caller, and its answer becomes a result', async () => {
  const handler = vi.fn(async () => 'Sunny');
  expect(await run({ handler })).toEqual({ content: [{ type: 'text', text: 'Sunny' }] });
  expect(handler).toHaveBeenCalledExactlyOnceWith({ city: 'Oslo' }, context);
});

test('a tool without a schema takes no arguments', async () => {
  const tool = createTool({ ...definition, inputSchema: undefined });
  expect(tool.inputSchema).toEqual({ type: 'object', properties: {} });
  expect((await tool.run({}, context)).isError).toBeUndefined();
});

test.each([
  [{ name: 'two words' }, 'name must be 1 to 128'],
  [{ name: 'x'.repeat(129) }, 'name must be 1 to 128'],
  [{ description: ' ' }, 'description must be text'],
  [{ category: 1 }, 'category must be text'],
  [{ handler: undefined }, 'handler must be a function'],
  [{ gate: 'key' }, 'gate must be a function'],
  [{ annotations: [] }, 'annotations must be an object'],
  [{ modes: ['custom'] }, 'modes must be a list of chat and agent'],
  [{ parameters: {} }, '"parameters" is not part of a definition'],
  [{ inputSchema: { type: 'string' } }, 'inputSchema must be a JSON Schema with "type": "object"'],
  [{ inputSchema: { type: 'object', properties: { a: { type: 'int' } } } }, 'inputSchema.properties.a.type is "int"'],
])('a wrong definition is refused at once, with its fault: %j', (changes, fault) => {
  expect(() => createTool({ ...definition, ...changes })).toThrow(fault);
});

test('a definition that is no object is refused', () => {
  expect(() => createTool(undefined)).toThrow('createTool(): it takes one object.');
});

test('each wrong argument is named once, by its place', async () => {
  expect(await faultsOf({ days: [1, 'two'], town: 'Oslo' })).toEqual([
    expect.stringMatching(/^arguments: .*required property "city"/),
    expect.stringMatching(/^days\/1: .*Expected "integer"/),
    expect.stringMatching(/^arguments: .*"town"/),
  ]);
});

test.each([100, 300_000])('%i wrong arguments get a short answer', async (count) => {
  const faults = await faultsOf({ city: 'Oslo', days: Array(count).fill('x') });
  expect(faults[0]).toMatch(/^days\/0: /);
  expect(faults.length).toBeLessThanOrEqual(10);
});

test('arguments may have the names of Object’s own members', async () => {
  const schema = { type: 'object', properties: { constructor: { type: 'string' } } };
  expect((await run({ inputSchema: schema }, {})).isError).toBeUndefined();
  expect((await run({ inputSchema: { type: 'object', required: ['toString'] } }, {})).isError).toBe(true);
});

test('an argument that is undefined counts as absent, as it would in JSON', async () => {
  expect((await run({}, { city: 'Oslo', days: undefined })).isError).toBeUndefined();
});

test('a handler runs exactly when its arguments fit', () => {
  const value = fc.oneof(fc.string(), fc.array(fc.integer()), fc.jsonValue({ maxDepth: 1 }));
  return holds(
    fc.asyncProperty(fc.record({ city: value, days: value }, { requiredKeys: [] }), async (args) => {
      const handler = vi.fn();
      const { days = [] } = args;
      const fits = typeof args.city === 'string' && Array.isArray(days) && days.every(Number.isInteger);
      expect((await run({ handler }, args)).isError).toBe(fits ? undefined : true);
      expect(handler).toHaveBeenCalledTimes(fits ? 1 : 0);
    }),
  );
});

test.each([
  [new Error('No such city.'), 'No such city.'],
  ['No such city.', 'No such city.'],
  [{ message: 'No such city.' }, 'No such city.'],
  [new Error(), 'forecast failed.'],
  [Object.create(null), 'forecast failed.'],
  [undefined, 'forecast failed.'],
])('whatever a handler throws becomes an error result: %o', async (thrown, text) => {
  const result = await run({ handler: () => Promise.reject(thrown) });
  expect(result).toEqual({ content: [{ type: 'text', text }], isError: true });
});

test('checking arguments leaves the published schema as it was', async () => {
  await run({});
  expect(Object.getOwnPropertyNames(inputSchema)).toEqual(['type', 'properties', 'required', 'additionalProperties']);
});
