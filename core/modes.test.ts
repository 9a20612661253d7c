import fc from 'fast-check';
import { expect, test } from 'vitest';
import { modesOf, STANDARD_MODES } from './builtin-modes.js';
import { applyChange, modeChange, NO_CHOICES } from './choices.js';
import { isEnabled } from './enablement.js';
import { MODES, reportedMode } from './modes.js';
import { holds } from './test-support/holds.js';

const standardIn = (mode) => [...STANDARD_MODES.keys()].filter((name) => modesOf({ name }).includes(mode));
const both = { modes: MODES, enabled: true };
const agentOnly = (enabled) => ({ modes: ['agent'], enabled });

test('chat mode is seven standard tools, and agent mode is 27 that include them', () => {
  const chat = 'getActiveTab getAllTabs getYouTubeTranscript readPageContent searchHistory switchTabs takeScreenshot';
  expect(standardIn('chat').toSorted()).toEqual(chat.split(' '));
  expect(standardIn('agent')).toHaveLength(27);
  expect(standardIn('agent')).toEqual(expect.arrayContaining(standardIn('chat')));
});

test('bookmarks and memories are in no mode, and any other tool is in both unless it names its own', () => {
  expect([modesOf({ name: 'deleteBookmark' }), modesOf({ name: 'addMemory' })]).toEqual([[], []]);
  expect(modesOf({ name: 'constructor' })).toEqual(['chat', 'agent']);
  expect(modesOf({ name: 'addMemory', modes: ['chat'] })).toEqual(['chat']);
});

test('the reported mode is the one whose set equals what is on, whichever was chosen', () => {
  expect(reportedMode([both, agentOnly(true)], 'chat')).toBe('agent');
  expect(reportedMode([both, agentOnly(false)], 'agent')).toBe('chat');
  expect(reportedMode([agentOnly(true), agentOnly(false)], 'agent')).toBe('custom');
});

test.each(MODES)('the mode chosen last wins a tie: %s', (mode) => {
  expect([reportedMode([both], mode), reportedMode([], mode)]).toEqual([mode, mode]);
});

test('locked tools, context tools and other sources have no say in the mode', () => {
  const silent = [
    { ...agentOnly(false), locked: 'Needs a key.' },
    { ...agentOnly(false), context: 'web' },
    { enabled: false },
  ];
  expect(reportedMode([agentOnly(true), ...silent], 'chat')).toBe('agent');
});

test('choosing a mode reports that mode, whatever was switched before', () => {
  const builtin = fc.record({
    modes: fc.subarray([...MODES]),
    was: fc.boolean(),
    locked: fc.constantFrom(undefined, 'No.'),
  });
  return holds(
    fc.property(fc.array(builtin), fc.constantFrom(...MODES), (builtins, mode) => {
      const tools = builtins.map((tool, index) => ({ ...tool, group: 'builtin:other', originalName: `t${index}` }));
      const set = tools.map(({ group, originalName, was }) => ({ group, tool: originalName, enabled: was }));
      const choices = applyChange(applyChange(NO_CHOICES, { set }), modeChange(mode));
      const listed = tools.map((tool) => ({ ...tool, enabled: isEnabled(tool, choices, { locked: tool.locked }) }));
      expect(reportedMode(listed, choices.mode)).toBe(mode);
    }),
  );
});
