import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyChange, NO_CHOICES } from './choices.js';
import { isEnabled } from './enablement.js';
import { findRule, mayAddServers, rulesFor, seesServer } from './policy.js';

const word = fc.constantFrom('a', 'b', 'ab');
const pattern = fc.constantFrom('a', 'b', 'a*', '*');
const roles = fc.subarray(['admin', 'finance']);
const rule = fc.record(
  {
    group: pattern.map((text) => `mcp:${text}`),
    tools: fc.array(pattern),
    enabled: fc.boolean(),
    roles,
    exceptRoles: roles,
  },
  { requiredKeys: ['enabled'] },
);
const policy = fc.record(
  { servers: fc.dictionary(pattern, roles), tools: fc.array(rule), userServers: fc.oneof(fc.boolean(), roles) },
  { requiredKeys: [] },
);
const tool = fc.record({ group: word.map((name) => `mcp:${name}`), originalName: word });

test("no org's policy undoes what the operator's decides", () => {
  const holds = (operator, org, held, one, server) => {
    const decided = findRule(rulesFor([operator], held), one);
    if (decided) expect(findRule(rulesFor([operator, org], held), one)).toBe(decided);
    if (!seesServer([operator], held, server)) expect(seesServer([operator, org], held, server)).toBe(false);
    if (!mayAddServers([operator], held)) expect(mayAddServers([operator, org], held)).toBe(false);
  };
  fc.assert(fc.property(policy, policy, roles, tool, word, holds), { seed: 1, numRuns: 500 });
});

test('no choice and no gate overrides a policy', () => {
  const holds = (one, forced, enabled, locked) => {
    const choices = applyChange(NO_CHOICES, { set: [{ group: one.group, tool: one.originalName, enabled }] });
    return isEnabled(one, choices, { forced, locked }) === forced;
  };
  fc.assert(fc.property(tool, fc.boolean(), fc.boolean(), fc.constantFrom(undefined, 'A key'), holds), { seed: 1 });
});

test("a policy switches a context's tool off, but never on outside its context", () => {
  const report = { group: 'builtin:other', originalName: 'report', context: 'workflow' };
  expect(isEnabled(report, NO_CHOICES, { forced: false, contexts: ['workflow'] })).toBe(false);
  expect(isEnabled(report, NO_CHOICES, { forced: true })).toBe(false);
});
