import { expect, test } from 'vitest';
import { Reporter } from './findings.js';
import { parse } from './parse-shape.js';
import { databaseUrl } from './storage-shape.js';

test.each(['p@ss/w', '12/x', '12?x', '12#x'])('the unencoded password %s is refused', (password) => {
  const reporter = new Reporter();
  expect(parse(databaseUrl, `postgres://u:${password}@h/db`, reporter)).toBeUndefined();
  expect(reporter.findings[0].cause).toContain('percent-encoded');
});

test.each(['postgres://h/db?user=a@b', 'postgres://u:p%40ss%2Fw@h/db'])('%s is accepted', (address) => {
  expect(parse(databaseUrl, address, new Reporter())).toBe(address);
});
