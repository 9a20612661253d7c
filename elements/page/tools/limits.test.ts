import { expect } from 'chai';
import { keptOf, times, tryBothSides, x } from '../../test-support/both-sides.js';
import { stopClock } from '../../test-support/clock.js';
import { until } from '../../test-support/harness.js';
import { analyzeDom } from './analyze-dom.js';
import { clickByText } from './click-by-text.js';
import { extractText } from './extract-text.js';
import { readPageContent } from './read-page-content.js';
import { call, fails, show, succeeds } from './test-support/calls.js';
import { typeInField } from './type-in-field.js';

const cutIn = (text: string) => /\[Cut.*/.exec(text)?.[0];

async function refusalOf(...asked: Parameters<typeof call>) {
  const { text, isError } = await call(...asked);
  return isError ? text : undefined;
}

/** Presses a button with the clock stopped. The answer comes once the clock has been moved. */
async function press(onClick: (output: HTMLElement) => void) {
  const clock = stopClock();
  const { button, output } = show('<button id="button">Go</button><div id="output"></div>');
  let wasClicked = false;
  let answer: string | undefined;
  button.addEventListener('click', () => {
    onClick(output);
    wasClicked = true;
  });
  const answered = succeeds(clickByText, { text: 'Go' }).then((text) => {
    answer = text;
    return text;
  });
  await until(() => wasClicked);
  return { clock, output, answered, hasAnswered: () => answer !== undefined };
}

describe('what the in-page tools read', () => {
  function read(tool: typeof extractText, length: number, args = {}) {
    show(`<p>${x(length)}</p>`);
    return succeeds(tool, args).then(cutIn);
  }
  const buttons = (count: number) => show(times(count, () => '<button>Buy</button>').join(''));
  const refsIn = (text: string) => text.match(/ref=/g) ?? [];
  tryBothSides([
    ['readPageContent', 10_000, (n) => read(readPageContent, n)],
    ['extractText', 10_000, (n) => read(extractText, n)],
    [
      'maxChars',
      100_000,
      async (n) => (await refusalOf(analyzeDom, { maxChars: n })) ?? read(extractText, n, { maxChars: n }),
    ],
    [
      'the elements of a page',
      200_000,
      (n) => {
        // `body` and two boxes are three. Those that are not drawn count too, and cost no layout.
        show(`<div><style>wbr { display: none }</style>${'<wbr>'.repeat(n - 3)}</div>`);
        return succeeds(extractText).then(cutIn);
      },
      'too large',
    ],
    [
      'their depth',
      512,
      async (n) => {
        // The parser would not nest so deep.
        let inner = show('<span id="top"></span>').top;
        for (let depth = 3; depth < n; depth++) inner = inner.appendChild(document.createElement('span'));
        inner.append('Deepest');
        const text = await succeeds(readPageContent);
        expect(text.includes('Deepest')).to.equal(!cutIn(text));
        return cutIn(text);
      },
      'too deeply nested',
    ],
    [
      'candidates that match',
      8,
      async (n) => buttons(n) && keptOf(n, refsIn(await fails(clickByText, { text: 'Buy' }))),
    ],
    ['those of a miss', 8, async (n) => buttons(n) && keptOf(n, refsIn(await fails(clickByText, { text: 'Bye' })))],
  ]);
});

describe('an action of the in-page tools', () =>
  tryBothSides([
    [
      'typed text',
      100_000,
      async (n) => {
        const { field } = show('<input id="field" aria-label="Note">');
        const refusal = await refusalOf(typeInField, { field: 'Note', text: x(n) });
        expect(field.value.length).to.equal(refusal ? 0 : n);
        return refusal;
      },
    ],
    [
      'its report of new lines',
      2000,
      async (n) => {
        // With its end, each line has 100 characters, and the last has the rest too.
        const lines = [...times(19, () => x(99)), x(n - 1901)];
        const { clock, answered } = await press((output) => output.setHTMLUnsafe(lines.join('<br>')));
        await clock.advance(1000);
        return cutIn(await answered);
      },
      '1 more line',
    ],
    [
      'its wait for a page that is still',
      100,
      async (n) => {
        const { clock, output, answered } = await press(() => {});
        await clock.goToMillisecond(n);
        output.append('Late');
        await clock.advance(1000);
        return (await answered).includes('Late') ? undefined : 'missed';
      },
      'missed',
    ],
    [
      'its wait for a page that never is',
      1000,
      async (n) => {
        const stir = (output: HTMLElement) => {
          output.append('.');
          setTimeout(() => stir(output), 50);
        };
        const { clock, hasAnswered } = await press(stir);
        await clock.goToMillisecond(n);
        const outcome = hasAnswered() ? 'answered' : undefined;
        await clock.advance(1000);
        return outcome;
      },
      'answered',
    ],
  ]));
