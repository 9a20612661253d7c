import { expect } from 'chai';
import fc from 'fast-check';
import { calculate } from './arithmetic.js';
import { browser_storage, createBrowserStorage } from './browser-storage.js';
import { calculator } from './calculator.js';
import { createExecuteScript, executeScript } from './execute-script.js';
import { createListTools } from './list-tools.js';
import { call, fails, succeeds } from './test-support/calls.js';

const SEEDED = { seed: 7, numRuns: 500 };

describe('calculator', () => {
  it('follows the usual rules, and hides binary noise', async () => {
    const answers = {
      'sqrt(16) + 5': '9',
      '3.14159 * 5^2': '78.53975',
      '0.1 + .2': '0.3',
      '2^3^2': '512',
      '-2^2': '-4',
      '2**-1': '0.5',
      '8 / 4 / 2 - 1 - 1': '-1',
      '1.5E3 × 2': '3000',
      '2^53 - 1': '9007199254740991',
      '-0': '0',
    };
    for (const [expression, answer] of Object.entries(answers)) {
      expect(await succeeds(calculator, { expression }), expression).to.equal(answer);
    }
  });

  it('says what is wrong, and where', async () => {
    const faults = {
      '1 / (2 - 2)': 'Division by zero',
      'sqrt(-1)': 'not a real number',
      '9^9^9': 'too large',
      '(1 + 2': 'found the end',
      '1,000': '"," at position 2',
      'alert(1)': '"alert" at position 1',
      '': 'Expected a number',
      ['('.repeat(5000)]: 'nested more than',
    };
    for (const [expression, fault] of Object.entries(faults))
      expect(await fails(calculator, { expression })).to.include(fault);
  });

  it('gives the value of any expression tree that is written with only the parentheses it needs', () => {
    const OPERATORS = {
      '+': [1, (a, b) => a + b],
      '-': [1, (a, b) => a - b],
      '*': [2, (a, b) => a * b],
      '/': [2, (a, b) => a / b],
      '^': [4, (a, b) => a ** b],
    };
    const node = (text, rank, value, ...parts) => ({
      text,
      rank,
      value: parts.some((part) => !Number.isFinite(part.value)) ? Number.NaN : value,
    });
    const atLeast = (rank, part) => (part.rank < rank ? `(${part.text})` : part.text);
    const { tree } = fc.letrec((tie) => ({
      tree: fc.oneof(
        { maxDepth: 5 },
        fc.nat(80).map((quarters) => node(`${quarters / 4}`, 5, quarters / 4)),
        tie('tree').map((a) => node(`-${atLeast(3, a)}`, 3, -a.value, a)),
        tie('tree').map((a) => node(`sqrt(${a.text})`, 5, Math.sqrt(a.value), a)),
        {
          weight: 4,
          arbitrary: fc
            .tuple(tie('tree'), fc.constantFrom(...Object.keys(OPERATORS)), tie('tree'))
            .map(([a, sign, b]) => {
              const [rank, apply] = OPERATORS[sign];
              const [left, right] = sign === '^' ? [5, 3] : [rank, rank + 1];
              return node(`${atLeast(left, a)} ${sign}${atLeast(right, b)}`, rank, apply(a.value, b.value), a, b);
            }),
        },
      ),
    }));
    fc.assert(
      fc.property(tree, ({ text, value }) => {
        if (Number.isFinite(value)) expect(calculate(text)).to.equal(value);
        else expect(() => calculate(text)).to.throw(/zero|real number|too large/);
      }),
      SEEDED,
    );
  });

  it('answers any text with a finite number or a plain reason', () => {
    const pieces = fc.constantFrom(...'019.e+-*/^() ', 'sqrt', 'constructor', '🌿');
    fc.assert(
      fc.property(fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: 'binary' })), (text) => {
        try {
          return Number.isFinite(calculate(text));
        } catch (error) {
          return /^(Expected|Division|The result)/.test(error.message);
        }
      }),
      SEEDED,
    );
  });
});

describe('browser_storage', () => {
  afterEach(() => localStorage.clear());

  it("keeps values, and never sees or clears the site's", async () => {
    localStorage.setItem('token', 'theirs');
    await succeeds(browser_storage, { action: 'set', key: 'area', value: 78.53975 });
    await succeeds(browser_storage, { action: 'set', key: '__proto__', value: 'text' });
    expect(await succeeds(browser_storage, { action: 'get', key: 'area' })).to.equal('78.53975');
    expect(await succeeds(browser_storage, { action: 'keys' })).to.equal('"__proto__"\n"area"');
    expect(await fails(browser_storage, { action: 'get', key: 'token' })).to.include('no key "token"');
    await succeeds(browser_storage, { action: 'remove', key: 'token' });
    await succeeds(browser_storage, { action: 'remove', key: 'area' });
    expect(await succeeds(browser_storage, { action: 'clear' })).to.equal('Keys removed: 1.');
    expect({ ...localStorage }).to.deep.equal({ token: 'theirs' });
    expect(() => createBrowserStorage({ prefix: '' })).to.throw('must not be empty');
  });

  it("cannot use up the site's quota", async () => {
    const value = 'x'.repeat(50_000);
    for (let key = 0; key < 19; key++) await succeeds(browser_storage, { action: 'set', key: `${key}`, value });
    expect(await fails(browser_storage, { action: 'set', key: 'more', value })).to.include('Remove a key first');
    expect(await fails(browser_storage, { action: 'set', key: '0', value: `${value}x` })).to.include('at most 50000');
  });
});

describe('executeScript', () => {
  it('is locked, and runs nothing, until the site opts in', async () => {
    let allowed = false;
    const tool = createExecuteScript({ allow: () => allowed });
    for (const locked of [executeScript, tool]) {
      expect(locked.gate({ user: 'ada' })).to.include('not allowed');
      await fails(locked, { code: 'window.ran = 1' });
    }
    expect(window.ran).to.equal(undefined);
    allowed = true;
    expect(tool.gate({ user: 'ada' })).to.equal(undefined);
    expect(await succeeds(tool, { code: 'window.ran = 1' })).to.equal('1');
  });

  it('takes an expression or a function body, bounds the result, and stops waiting when cancelled', async () => {
    const tool = createExecuteScript({ allow: true });
    expect(await succeeds(tool, { code: 'const a = await 2; return { a } // done' })).to.equal('{"a":2}');
    expect(await succeeds(tool, { code: '"x".repeat(20000);' })).to.include('[Cut at 10000 of 20000');
    expect(await fails(tool, { code: 'nothing.here' })).to.include('ReferenceError');
    const cancel = new AbortController();
    window.cancel = () => cancel.abort();
    const { text } = await call(tool, { code: 'new Promise(() => setTimeout(cancel))' }, cancel.signal);
    expect(text).to.include('Stopped waiting');
  });
});

it('list_tools lists what can be used now', async () => {
  const tools = [calculator, executeScript, { name: 'off', enabled: false }];
  const list = createListTools(() => tools);
  tools.push(list);
  expect((await succeeds(list)).match(/^\w+(?=: )/gm)).to.deep.equal(['calculator', 'list_tools']);
});
