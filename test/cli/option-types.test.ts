import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeConfigKeys } from './surface.js';

test("an editor is given each option's description and default", () => {
  const declarations = readFileSync('dist/gateway/config/options.d.ts', 'utf8');
  expect(describeConfigKeys().filter(({ schema }) => !declarations.includes(schema.description))).toEqual([]);
  expect(declarations).toMatch(/@default 50\s+\*\/\s+maxNameLength\?: number;/);
});
