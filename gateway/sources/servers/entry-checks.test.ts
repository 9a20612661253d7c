import { PromptSchema, ResourceSchema, ResourceTemplateSchema, ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '../../../core/test-support/holds.js';
import { findEntryFault, MAX_NAME_LENGTH } from './entry-checks.js';

const inputSchema = { type: 'object' };
const described = { title: 'A', description: 'B', icons: [{ src: 'a.png', sizes: ['any'], theme: 'dark' }], _meta: {} };
const annotations = { audience: ['user'], priority: 0.5, lastModified: '2026-01-02T03:04:05Z' };
const schema = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
const VALID = [
  [
    'tools',
    ToolSchema,
    { inputSchema: schema, annotations: { readOnlyHint: true }, execution: { taskSupport: 'optional' } },
  ],
  ['prompts', PromptSchema, { arguments: [{ name: 'city', description: 'C', required: true }] }],
  ['resources', ResourceSchema, { uri: 'note://a', mimeType: 'text/plain', size: 1, annotations }],
  ['resourceTemplates', ResourceTemplateSchema, { uriTemplate: 'note://{id}', annotations }],
];

const pathsIn = (value) =>
  typeof value === 'object'
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
    : [];

test.each(VALID)(
  'whatever is wrong in one of the %s, what is passed on suits the official client',
  (field, official, own) => {
    const valid = { name: 'a', ...described, ...own };
    expect(findEntryFault(field, structuredClone(valid))).toBeUndefined();
    for (const path of pathsIn(valid)) {
      for (const wrong of [null, undefined, 'text', '', -7, true, [], [1], {}]) {
        const entry = structuredClone(valid);
        path.slice(0, -1).reduce((holder, key) => holder[key], entry)[path.at(-1)] = wrong;
        const isPassedOn = findEntryFault(field, entry) === undefined;
        // `true` is a valid schema. The MCP endpoint respells it for the clients that would refuse it.
        const isBooleanSchema = wrong === true && path.at(-2) === 'properties';
        if (isPassedOn && !isBooleanSchema)
          expect.soft(official.safeParse(entry).success, `${path.join('.')} = ${JSON.stringify(wrong)}`).toBe(true);
      }
    }
  },
);

test('any JSON at all gets a reason, not an exception', () =>
  holds(
    fc.property(fc.constantFrom(...VALID), fc.jsonValue(), ([field], entry) => {
      expect(findEntryFault(field, entry)).toMatch(/ must be /);
    }),
  ));

test('a fault is named by its place', () => {
  expect(findEntryFault('tools', { name: 'a' })).toBe('inputSchema must be an object');
  expect(findEntryFault('tools', { name: 'a', inputSchema, icons: [{}] })).toBe('icons[].src must be text');
});

test('a null for an optional field is dropped, and unknown fields stay', () => {
  const entry = { name: 'a', inputSchema, description: null, vendor: null };
  expect(findEntryFault('tools', entry)).toBeUndefined();
  expect(entry).toEqual({ name: 'a', inputSchema, vendor: null });
});

test('a name must be one that a choice can be stored under', () => {
  const isKept = (name) => findEntryFault('tools', { name, inputSchema }) === undefined;
  expect(['检索', '_a b', 'x'.repeat(MAX_NAME_LENGTH)].every(isKept)).toBe(true);
  expect(['', '*', 'a\0', '\ud800', 'x'.repeat(MAX_NAME_LENGTH + 1)].filter(isKept)).toEqual([]);
});
