import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  applyAskChange,
  approvalRequirementOf,
  askStateOf,
  isSameTool,
  loosens,
  mustWait,
  toAskSettings,
} from './ask.js';
import { escapeUnseen, UNSEEN } from './visible-text.js';

const SEEDED = { seed: 8, numRuns: 300 };
const group = fc.constantFrom('mcp:a', 'mcp:b');
const name = fc.constantFrom('x', 'y');
const maybe = (value) => fc.option(value, { nil: undefined });
const tool = fc.record({ group, originalName: name, fingerprint: fc.constantFrom('1', '2') });
const change = fc.record({
  group,
  tool: maybe(name),
  ask: maybe(fc.boolean()),
  always: fc.constantFrom(undefined, false, '1'),
});
const list = fc.array(change).map((changes) => changes.reduce(applyAskChange, { asks: [], grants: [] }));
const rule = fc.record({
  group: maybe(group),
  tools: maybe(fc.array(name)),
  exceptTools: maybe(fc.array(name)),
  always: maybe(fc.boolean()),
});
const waits = (subject, settings, rules = []) =>
  mustWait(askStateOf(subject, toAskSettings(settings), approvalRequirementOf(rules, subject)));

test('a change that needs no "approve" never lets a waiting tool run', () => {
  const tightening = change.filter((each) => !loosens(each));
  const holds = (subject, before, step) => !waits(subject, before) || waits(subject, applyAskChange(before, step));
  fc.assert(fc.property(tool, list, tightening, holds), SEEDED);
});

test('one more rule, wherever it stands, never lets a waiting tool run', () => {
  const holds = (subject, settings, rules, added) =>
    !waits(subject, settings, rules) ||
    (waits(subject, settings, [added, ...rules]) && waits(subject, settings, [...rules, added]));
  fc.assert(fc.property(tool, list, fc.array(rule, { maxLength: 3 }), rule, holds), SEEDED);
});

test('an approval fits only the tool with the same group, name and fingerprint', () => {
  const holds = (approved, current) =>
    isSameTool(approved, current) === (JSON.stringify(approved) === JSON.stringify(current));
  fc.assert(fc.property(tool, tool, holds), SEEDED);
});

test("a group's setting covers tools that come later, and a tool can be its exception", () => {
  const steps = [
    { group: 'mcp:a', ask: true },
    { group: 'mcp:a', tool: 'x', ask: false },
  ];
  const settings = steps.reduce(applyAskChange, { asks: [], grants: [] });
  expect(['x', 'later'].map((originalName) => waits({ group: 'mcp:a', originalName }, settings))).toEqual([
    false,
    true,
  ]);
});

test('arguments that are made visible hide nothing, and are still the same JSON', () => {
  const holds = (text) => {
    const shown = escapeUnseen(JSON.stringify(text));
    return JSON.parse(shown) === text && shown.search(UNSEEN) === -1;
  };
  fc.assert(fc.property(fc.string({ unit: 'binary' }), holds), SEEDED);
  expect(escapeUnseen('é 漢\u00a0\u3164\ufe0f\u2066')).toBe('é 漢\\u00a0\\u3164\\ufe0f\\u2066');
});
