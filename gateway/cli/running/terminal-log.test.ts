import { expect, test } from 'vitest';
import { formatForTerminal } from './terminal-log.js';

test("a server's words are readable, and can neither steer the terminal nor pass for another entry", () => {
  const fields = { server: 'git', error: 'No "git".\u001b[2J\ninfo: all is well', tries: 2, user: undefined };
  expect(formatForTerminal('warn', 'Down', fields)).toBe(
    'warn: Down\n  server: git\n  error: No "git". [2J\n    info: all is well\n  tries: 2',
  );
});
