import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Answer } from '../../elements/agent/model/answer.js';
import { toMessages } from '../../elements/agent/model/messages.js';
import { findRequestFault } from '../support/model/request-rules.js';

const SEEDED = { seed: 9, numRuns: 150 };
const call = fc.record({ name: fc.string({ maxLength: 80 }), text: fc.string({ unit: 'binary' }) });
const steps = fc.tuple(
  fc.array(fc.array(call, { minLength: 1, maxLength: 4 }), { maxLength: 6 }),
  fc.option(fc.string()),
);

function toTurn([rounds, answer], turn) {
  const toCall = ({ name, text }, index) => ({
    id: `c${index}`,
    name,
    arguments: {},
    result: { content: [{ type: 'text', text }] },
  });
  const calling = rounds.map((calls) => ({ text: '', calls: calls.map(toCall) }));
  return { request: `request ${turn}`, steps: answer === null ? calling : [...calling, { text: answer, calls: [] }] };
}

test('a trimmed history is valid, within its limit, and keeps the system prompt, the request and its last step', () => {
  const property = fc.property(
    fc.array(steps, { minLength: 1, maxLength: 5 }),
    fc.integer({ min: 1, max: 30 }),
    (shapes, maxMessages) => {
      const turns = shapes.map((shape, index) => toTurn(index === shapes.length - 1 ? [shape[0], null] : shape, index));
      const messages = toMessages('system', turns, { maxMessages, maxResultLength: 5 });
      const lastCalls = turns.at(-1).steps.at(-1)?.calls.length;
      const roles = messages.map(({ role }) => role[0]).join('');
      expect(findRequestFault({ model: 'm', messages })).toBeUndefined();
      expect(messages.length).toBeLessThanOrEqual(Math.max(maxMessages, lastCalls ? 3 + lastCalls : 2));
      expect(roles).toMatch(/^s(u(at+)*a)*u(at+)*$/);
      expect(/t*$/.exec(roles)[0]).toHaveLength(lastCalls ?? 0);
      expect(messages.findLast(({ role }) => role === 'user').content).toBe(turns.at(-1).request);
      expect(messages.every(({ content }) => (content ?? '').isWellFormed())).toBe(true);
      const whole = toMessages('system', turns, { maxMessages: 1000, maxResultLength: 5 });
      if (whole.length <= maxMessages) expect(messages).toEqual(whole);
    },
  );
  fc.assert(property, SEEDED);
});

test('calls are put together the same however a server numbers, names and splits them', () => {
  const asked = fc.record({
    name: fc.constantFrom('a', 'b'),
    args: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })),
  });
  const habits = fc.record({
    index: fc.constantFrom('counted', 'zero', 'none'),
    id: fc.constantFrom('first', 'every', 'same', 'none'),
    repeatsName: fc.boolean(),
    size: fc.integer({ min: 1, max: 200 }),
  });
  const property = fc.property(
    fc.array(asked, { minLength: 1, maxLength: 4 }),
    habits,
    (calls, { index, id, repeatsName, size }) => {
      const answer = new Answer();
      for (const [number, { name, args }] of calls.entries()) {
        for (const [at, text] of JSON.stringify(args)
          .match(new RegExp(`.{1,${size}}`, 'gs'))
          .entries()) {
          const part = {
            index: { counted: number, zero: 0 }[index],
            id: { first: at === 0 ? `id${number}` : '', every: `id${number}`, same: 'call_0' }[id],
            function: { name: at === 0 || repeatsName ? name : null, arguments: text },
          };
          answer.add({ choices: [{ delta: { tool_calls: [part] } }] });
        }
      }
      expect(answer.calls.map((made) => made.name + made.arguments)).toEqual(
        calls.map(({ name, args }) => name + JSON.stringify(args)),
      );
    },
  );
  fc.assert(property, SEEDED);
});
