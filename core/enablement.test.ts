import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyChange, groupChange, NO_CHOICES } from './choices.js';
import { DEFAULT_WARN_ABOVE, groupState, isEnabled, nextGroupState, totalsOf } from './enablement.js';
import { holds } from './test-support/holds.js';

const group = 'mcp:docs';
const search = { group, originalName: 'search' };
const chosen = (rows) =>
  applyChange(NO_CHOICES, { set: Object.entries(rows).map(([tool, enabled]) => ({ group, tool, enabled })) });
const anyChoices = fc.dictionary(fc.constantFrom('*', 'search', 'fetch'), fc.boolean()).map(chosen);

test('a server’s tool starts on, unless its server’s default says otherwise', () => {
  expect(isEnabled(search, NO_CHOICES)).toBe(true);
  expect(isEnabled({ ...search, startsOff: true }, NO_CHOICES)).toBe(false);
});

test('a built-in starts off, unless it is in the mode chosen last', () => {
  const builtin = { group: 'builtin:reminders', originalName: 'createReminder', modes: ['agent'] };
  expect(isEnabled(builtin, NO_CHOICES)).toBe(false);
  expect(isEnabled(builtin, { ...NO_CHOICES, mode: 'agent' })).toBe(true);
});

test('a tool’s row beats its group’s row, which beats the default', () => {
  expect(isEnabled(search, chosen({ '*': false, search: true }))).toBe(true);
  expect(isEnabled(search, chosen({ '*': true, search: false }))).toBe(false);
  expect(isEnabled({ ...search, startsOff: true }, chosen({ '*': true }))).toBe(true);
});

test('a new tool on a server that the user switched off stays off', () => {
  expect(isEnabled({ group, originalName: 'new' }, chosen({ '*': false, search: true }))).toBe(false);
});

test('a choice says nothing about a tool of the same name in another group', () => {
  expect(isEnabled({ ...search, group: 'mcp:web' }, chosen({ '*': false, search: false }))).toBe(true);
});

test('no choice and no context opens a gate', () =>
  holds(
    fc.property(anyChoices, fc.constantFrom(undefined, 'web'), (choices, context) => {
      expect(isEnabled({ ...search, context }, choices, { locked: 'Needs a key.', contexts: ['web'] })).toBe(false);
    }),
  ));

test('a context’s tool is on exactly when the caller asks for that context', () =>
  holds(
    fc.property(anyChoices, fc.option(fc.subarray(['web', 'workflow']), { nil: undefined }), (choices, contexts) => {
      expect(isEnabled({ ...search, context: 'web' }, choices, { contexts })).toBe(contexts?.[0] === 'web');
    }),
  ));

const [on, off, locked] = [{ enabled: true }, { enabled: false }, { enabled: false, locked: 'Needs a key.' }];

test.each([
  ['on', false, [on, on]],
  ['on', false, [on, locked]],
  ['mixed', true, [on, off, locked]],
  ['off', true, [off, locked]],
])('a group’s switch shows %s and then writes %s', (shown, next, tools) => {
  expect([groupState(tools), nextGroupState(tools)]).toEqual([shown, next]);
});

test('a group with nothing that can be on shows off', () => {
  expect([groupState([]), groupState([locked])]).toEqual(['off', 'off']);
});

test('pressing a group’s switch turns all off when all were on, and otherwise all on', () =>
  holds(
    fc.property(anyChoices, fc.boolean(), (before, startsOff) => {
      const switches = (choices) => [
        ...['search', 'fetch'].map((originalName) => ({
          enabled: isEnabled({ group, originalName, startsOff }, choices),
        })),
        locked,
      ];
      const after = applyChange(before, groupChange(group, nextGroupState(switches(before))));
      expect(groupState(switches(after))).toBe(groupState(switches(before)) === 'on' ? 'off' : 'on');
    }),
  ));

test('only the tools that are on are counted, and the 41st is too many', () => {
  const tools = (count) => [...Array(count).fill({ enabled: true, tokens: 10 }), { enabled: false, tokens: 999 }];
  expect(totalsOf(tools(40), DEFAULT_WARN_ABOVE)).toEqual({ enabled: 40, total: 41, tokens: 400, tooMany: false });
  expect(totalsOf(tools(41), DEFAULT_WARN_ABOVE)).toEqual({ enabled: 41, total: 42, tokens: 410, tooMany: true });
});
