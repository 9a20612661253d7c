import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignNames, serverToolName, siteToolName } from './names.js';
import { holds } from './test-support/holds.js';

const request = (server, tool) => ({
  group: `mcp:${server}`,
  originalName: tool,
  wanted: serverToolName(server, tool),
});
const hashOf = ({ group, originalName }) =>
  createHash('sha256').update(`${group}\0${originalName}`).digest('hex').slice(0, 8);

// A small alphabet, so that clashes are common.
const part = fc.oneof(
  fc.string({ unit: fc.constantFrom('a', '_'), minLength: 1, maxLength: 4 }),
  fc.string({ unit: 'grapheme', minLength: 1, maxLength: 70 }),
);
const requests = fc
  .uniqueArray(fc.tuple(part, part), { selector: JSON.stringify, maxLength: 30, size: 'max' })
  .map((pairs) => pairs.map(([server, tool]) => request(server, tool)));
const maxLength = fc.integer({ min: 20, max: 128 });

test('two servers can both offer `search`', () => {
  expect(assignNames([request('docs', 'search'), request('web', 'search')])).toEqual(['docs__search', 'web__search']);
});

test('a site’s tool is named after its domain and port', () => {
  expect(siteToolName('https://shop.example', 'add')).toBe('webmcp_shop_example_add');
  expect(siteToolName('http://localhost:5173', 'add')).toBe('webmcp_localhost_5173_add');
});

test.each([
  ['My Server: prod', 'search', 'My_Server__prod__search'],
  ['检索', 'search', '____search'],
  ['docs', 'x'.repeat(45), `docs__${'x'.repeat(35)}`],
])('a name that had to change ends in the hash of its group and original name: %s', (server, tool, stem) => {
  expect(assignNames([request(server, tool)])).toEqual([`${stem}_${hashOf(request(server, tool))}`]);
});

test('a name of exactly 50 characters, or a tool that starts with `_`, is left alone', () => {
  const plain = [request('docs', 'x'.repeat(44)), request('docs', '_private')];
  expect(assignNames(plain)).toEqual(plain.map(({ wanted }) => wanted));
});

test('tools that want the same name both get a hashed one', () => {
  const rivals = [request('a__b', 'c'), request('a', 'b__c')];
  expect(assignNames(rivals)).toEqual(rivals.map((rival) => `a__b__c_${hashOf(rival)}`));
});

test('a tool cannot take another’s hashed name by copying it', () => {
  const owner = request('docs', 'a.b');
  const copy = request('docs', `a_b_${hashOf(owner)}`);
  const expected = [copy.wanted, `${copy.wanted}_${hashOf(copy)}`];
  expect(assignNames([owner, copy])).toEqual(expected);
  expect(assignNames([copy, owner])).toEqual(expected.toReversed());
});

test('a tool whose hashed name is taken too gets none', () => {
  expect(assignNames([request('docs', 'search')], 50, () => true)).toEqual([undefined]);
});

test('every tool gets a legal name of its own', () =>
  holds(
    fc.property(requests, maxLength, (all, max) => {
      const names = assignNames(all, max);
      for (const name of names) expect(name).toMatch(new RegExp(`^[A-Za-z0-9_-]{1,${max}}$`));
      expect(new Set(names).size).toBe(all.length);
    }),
  ));

test('names never depend on load order', () =>
  holds(
    fc.property(
      requests.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length }))),
      ([all, shuffled]) => {
        const names = assignNames(all);
        expect(assignNames(shuffled)).toEqual(shuffled.map((each) => names[all.indexOf(each)]));
      },
    ),
  ));

test('a user’s tool never takes the name of an operator’s', () =>
  holds(
    fc.property(requests, (operators) => {
      const taken = new Set(assignNames(operators));
      const users = [...taken].map((name) => ({ group: 'mcp:mine', originalName: name, wanted: name }));
      for (const name of assignNames(users, 50, (each) => taken.has(each))) {
        expect(name).toBeDefined();
        expect(taken).not.toContain(name);
      }
    }),
  ));
