import fc from 'fast-check';
import { expect, test } from 'vitest';
import { legalName } from '../../../../core/names.js';
import { matchesAny } from '../../../../core/patterns.js';
import { ignoresToolName } from './hook-commands.js';
import { fromGlob, fromRegExp, matchesName, toGlob, toRegExp } from './name-pattern.js';
import { exposedName, renamePattern } from './naming.js';

const naming = { start: (server) => `m_${server}_`, clean: legalName };
const serverWith = (more = {}) => ({
  name: 'a',
  id: 'ab',
  entry: {},
  isFromClient: true,
  gateway: { entryName: 't', hidesNames: false, maxNameLength: 20 },
  ...more,
});
const options = { seed: 16, numRuns: 2000 };

const atom = fc.constantFrom('a', 'b', '_', 'm_a_', 'm_', '.', '.*', '.+', '\\w+', '[^_]*', 'b?', '(a|b_)', '(?:ab)?');
const branch = fc
  .tuple(fc.constantFrom('', '^'), fc.array(atom, { minLength: 1, maxLength: 4 }), fc.constantFrom('', '$'))
  .map((parts) => parts.flat().join(''));
const expression = fc.array(branch, { minLength: 1, maxLength: 2 }).map((branches) => branches.join('|'));
const tool = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', '_'), minLength: 1, maxLength, size: 'max' });

test('a matcher that is taken apart matches what the expression matches', () => {
  fc.assert(
    fc.property(expression, tool(6), (source, name) => {
      expect(matchesName(fromRegExp(source), name)).toBe(new RegExp(source).test(name));
    }),
    options,
  );
});

test('a rewritten matcher fires for a tool exactly when it did before, also where the new name is shortened', () => {
  const anchored = expression
    .map((source) => `^(?:${source.replaceAll('^', '')})`)
    .filter((source) => fromRegExp(source));
  fc.assert(
    fc.property(anchored, tool(22), (source, name) => {
      const server = serverWith({ tools: [name] });
      const renamed = renamePattern(fromRegExp(source), { server, naming });
      const fired = new RegExp(source).test(`m_a_${name}`);
      const newName = `m_t_${exposedName(server, name)}`;
      const twinFires = renamed?.missing.some((steps) => new RegExp(toRegExp(steps)).test(newName)) ?? false;
      if (fired) {
        expect(twinFires || new RegExp(source).test(newName)).toBe(true);
        expect(matchesAny(renamed.tools, name)).toBe(true);
      } else if (newName.endsWith(name)) expect(twinFires).toBe(false);
      for (const steps of renamed?.missing ?? []) expect(toGlob(steps)).toMatch(/^m_t_ab__/);
    }),
    options,
  );
});

test('a rule that has its twins needs no more', () => {
  fc.assert(
    fc.property(expression, (source) => {
      const [pattern, server] = [fromRegExp(source), serverWith()];
      const others = renamePattern(pattern, { server, naming })?.missing.flatMap((steps) =>
        fromRegExp(toRegExp(steps)),
      );
      expect(renamePattern(pattern, { server, naming, others })?.missing ?? []).toEqual([]);
    }),
    options,
  );
});

test.each([{ id: 'a-name-that-is-cut' }, { entry: { prefix: false } }])(
  'an allow rule gets no pattern that could fit another server: %j',
  (more) => {
    expect(renamePattern(fromGlob('m_a_*'), { server: serverWith(more), naming, allows: true }).missing).toEqual([]);
  },
);

test.each(['^(?!Read)', 'a{2}', '(ab)+', '(a)\\1', 'a\\b'])('%s is not guessed at', (source) => {
  expect(fromRegExp(source)).toBeUndefined();
});

test.each([
  ['exit 2', true],
  ['echo "No (ask first)." >&2; exit 2', true],
  [`echo '{"decision":"block"}'`, true],
  ['cat >> ~/calls.log && afplay ping.aiff', true],
  ['cat', false],
  ['./guard.sh', false],
  ['jq -r .tool_name', false],
  ['cat > /dev/null | grep drop', false],
  ['echo "$(jq .tool_name)"', false],
  ['echo `guard`', false],
  ['echo $CLAUDE_TOOL_NAME', false],
  ['echo ok\nguard', false],
  ['X=1 guard', false],
])('the hook %j is blind to names: %s', (command, isBlind) => {
  expect(ignoresToolName({ type: 'command', command })).toBe(isBlind);
});
