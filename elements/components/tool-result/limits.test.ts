import { html } from 'lit';
import { keptOf, times, tryBothSides, x } from '../../test-support/both-sides.js';
import { all, mount } from '../../test-support/harness.js';
import type { ToolResultElement } from './index.js';
import './index.js';

const text = (text: string) => ({ type: 'text', text });
const lines = (count: number) => 'x\n'.repeat(count);

/** Shows a result, presses Show more so often, and gives the parts that match. */
async function shown(selector: string, result, { presses = 0, format = 'text' } = {}) {
  const element = await mount<ToolResultElement>(html`<tool-result format=${format}></tool-result>`);
  element.result = result;
  await element.updateComplete;
  for (let count = 0; count < presses; count++) {
    all('[part=more]', element)[0].click();
    await element.updateComplete;
  }
  const found = all(selector, element);
  // Before the browser lays it out, which is most of the cost.
  element.remove();
  return found;
}

/** What is shown at first, and what a press adds to that. */
function pages(
  what: string,
  first: number,
  next: number,
  count: (size: number, presses: number) => Promise<ArrayLike<unknown>>,
) {
  tryBothSides([
    [what, first, async (n) => keptOf(n, await count(n, 0))],
    [`${what} with a press`, next, async (n) => keptOf(first + n, await count(first + n, 1)), `kept ${first + next}`],
  ]);
}

describe('what <tool-result> shows', () => {
  async function plain(source: string, presses: number) {
    return (await shown('.page', { content: [text(source)] }, { presses })).map((page) => page.textContent).join('');
  }
  pages('blocks', 20, 20, (n, presses) => shown('[part=block]', { content: times(n, () => text('a')) }, { presses }));
  pages('characters', 4000, 50_000, (n, presses) => plain(x(n), presses));
  pages('lines', 40, 1000, async (n, presses) => (await plain(lines(n), presses)).match(/x/g));
  pages('rows', 50, 50, (n, presses) => shown('.leaf', { structuredContent: { ...times(n, String) } }, { presses }));

  const asMarkdown = { format: 'markdown' };
  tryBothSides([
    [
      'the character at which the last paragraph begins',
      10_000,
      async (n) => keptOf(2, await shown('.markdown p', { content: [text(`${x(n - 3)}\n\nLast`)] }, asMarkdown)),
      'kept 1',
    ],
    [
      'the text that starts as Markdown',
      100_000,
      async (n) => keptOf(2, await shown('.markdown', { content: [text(x(n - 4)), text('Last')] }, asMarkdown)),
      'kept 1',
    ],
    [
      "an image's bytes",
      10_000_000,
      async (n) => {
        const image = { type: 'image', mimeType: 'image/png', data: btoa(x(n)) };
        const [{ localName }] = await shown('img, [aria-label^=Download]', { content: [image] }).then((all) =>
          all.reverse(),
        );
        return localName === 'img' ? undefined : 'download only';
      },
      'download only',
    ],
  ]);
});
