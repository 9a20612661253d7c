import { expect } from 'chai';
import { html, render } from 'lit';
import { all, mount } from '../test-support/harness.js';
import { renderMarkdown } from './render-markdown.js';

const show = (text: string) => mount(renderMarkdown(text));
const texts = (selector: string) => all(`main ${selector}`).map((element) => element.textContent?.trim());

describe('Markdown', () => {
  it('shows headings, lists, tables, code and references', async () => {
    await show(
      '# Title\n\n3. *a*\n4. **b &amp; &#38;lt; \\***\n\n| x |\n| -: |\n| ~~1~~ |\n\n```\n<i>&amp;\n  y\n```\n\n- [x] done',
    );
    expect(texts('[role=heading]')).to.eql(['Title']);
    expect(texts('ol[start="3"] > li')).to.eql(['a', 'b & &lt; *']);
    expect(texts('td.right del')).to.eql(['1']);
    expect(texts('pre')).to.eql(['<i>&amp;\n  y']);
    expect(texts('.task')).to.eql(['☑ done']);
  });

  it('shows HTML as text and an image as a link', async () => {
    const root = await show(
      '<script>alert(1)</script>\n\nx <img src=x onerror=alert(1)> ![chart](https://example.com/c.png)',
    );
    expect(root.querySelector('script, img')).to.equal(null);
    expect(root.textContent).to.include('<script>alert(1)</script>').and.include('<img src=x onerror=alert(1)>');
    expect(texts('a[href="https://example.com/c.png"]')).to.eql(['chart']);
  });

  it('links only to whole web and mail addresses, telling them nothing', async () => {
    const unsafe = [
      'javascript:alert(1)',
      'JaVa&#x09;Script:alert(1)',
      'data:text/html,x',
      'file:///x',
      '/logout',
      '//example.com',
    ];
    await show(
      `${unsafe.map((address) => `[no](${address}) ![no](${address})`).join(' ')} <vscode:x> [yes](https://example.com/?a&amp;b) <a@example.com>`,
    );
    const links = all<HTMLAnchorElement>('main a');
    expect(links.map(({ href }) => href)).to.eql(['https://example.com/?a&b', 'mailto:a@example.com']);
    expect(links[0].rel).to.include('noopener noreferrer');
  });

  it('keeps the earlier nodes while an answer streams in', async () => {
    const container = await mount(html`<div></div>`);
    const answer = 'First **part**.\n\n- [a](https://example.com)\n\n```js\nlet x;\n```\n\n| a |\n| - |\n| 1 |';
    render(renderMarkdown(answer.slice(0, 16)), container);
    const first = container.querySelector('strong');
    for (let length = 17; length <= answer.length; length++) render(renderMarkdown(answer.slice(0, length)), container);
    expect(first?.isConnected).to.equal(true);
    expect(texts('td')).to.eql(['1']);
  });

  it('shows text that is too long, deep or intricate as it is', async () => {
    for (const text of [
      '**a** '.repeat(20_000),
      `${'> '.repeat(5000)}x`,
      '*a '.repeat(10_000),
      '> a\nb\n'.repeat(5000),
    ]) {
      const root = await show(text);
      expect([root.children.length, root.textContent === text]).to.eql([1, true]);
      root.remove();
    }
  });
});
