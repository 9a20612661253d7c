import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyChange, groupChange, modeChange, NO_CHOICES, rowsOf } from './choices.js';
import { holds } from './test-support/holds.js';

const GROUPS = ['builtin:a', 'builtin:b', 'mcp:a', 'mcp:builtin:a', 'webmcp:https://a.example'];
const group = fc.constantFrom(...GROUPS);
const row = fc.record({ group, tool: fc.constantFrom('*', 'x', 'y', '__proto__'), enabled: fc.boolean() });
const choices = fc.array(row).map((set) => applyChange(NO_CHOICES, { set }));
const change = fc.record(
  { clear: fc.constantFrom('all', 'builtin', ...GROUPS), set: fc.array(row), mode: fc.constantFrom('chat', 'agent') },
  { requiredKeys: [] },
);
const allRows = ({ groups }) => GROUPS.flatMap((id) => rowsOf(id, groups.get(id)));

test('a new user has no rows and starts in chat mode', () => {
  expect([NO_CHOICES.mode, NO_CHOICES.groups.size]).toEqual(['chat', 0]);
});

test('the last word on a tool is the one that is kept', () =>
  holds(
    fc.property(choices, row, (before, last) => {
      const after = applyChange(before, { set: [{ ...last, enabled: !last.enabled }, last] });
      expect(after.groups.get(last.group).get(last.tool)).toBe(last.enabled);
    }),
  ));

test('a change never alters the choices that it started from, so it can be taken back', () =>
  holds(
    fc.property(choices, change, (before, edit) => {
      const copy = structuredClone(before);
      applyChange(before, edit);
      expect(before).toEqual(copy);
    }),
  ));

test('hearing of a change twice is harmless', () =>
  holds(
    fc.property(choices, change, (before, edit) => {
      const once = applyChange(before, edit);
      expect(applyChange(once, edit)).toEqual(once);
    }),
  ));

test('changes to two different tools both win, in either order', () =>
  holds(
    fc.property(choices, row, row, (before, a, b) => {
      fc.pre(a.group !== b.group || a.tool !== b.tool);
      const inTurn = (first, second) => applyChange(applyChange(before, { set: [first] }), { set: [second] });
      expect(inTurn(a, b)).toEqual(inTurn(b, a));
      expect(allRows(inTurn(a, b))).toEqual(expect.arrayContaining([a, b]));
    }),
  ));

test('a group’s switch writes `*`, clears the group’s tool rows and leaves other groups alone', () =>
  holds(
    fc.property(choices, group, fc.boolean(), (before, id, enabled) => {
      const after = applyChange(before, groupChange(id, enabled));
      const others = (all) => allRows(all).filter((each) => each.group !== id);
      expect(rowsOf(id, after.groups.get(id))).toEqual([{ group: id, tool: '*', enabled }]);
      expect(others(after)).toEqual(others(before));
    }),
  ));

test('choosing a mode clears the built-in rows and leaves the other sources alone', () =>
  holds(
    fc.property(choices, (before) => {
      const after = applyChange(before, modeChange('agent'));
      expect(after.mode).toBe('agent');
      expect(allRows(after)).toEqual(allRows(before).filter((each) => !GROUPS.slice(0, 2).includes(each.group)));
    }),
  ));

test('clearing all leaves only what the same change sets', () =>
  holds(
    fc.property(choices, row, (before, only) => {
      expect(allRows(applyChange(before, { clear: 'all', set: [only] }))).toEqual([only]);
    }),
  ));
