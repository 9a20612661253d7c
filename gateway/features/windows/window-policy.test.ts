import { expect, test } from 'vitest';
import { findRule } from '../../../core/policy.js';
import { policyOfWindow } from './window-policy.js';

test("a window's rule fits a tool as its client spells it, and no tool beside it", () => {
  const tools = ['files.write', 'files_write', 'files.write.all', 'read'];
  const policy = policyOfWindow([{ server: 'a', tools: ['files_write'], action: 'deny', reason: 'No.' }], () => tools);
  const isDenied = (group) => (originalName) => findRule(policy.tools, { group, originalName })?.enabled === false;
  expect(tools.filter(isDenied('mcp:a'))).toEqual(['files.write', 'files_write']);
  expect(tools.filter(isDenied('mcp:b'))).toEqual([]);
});
