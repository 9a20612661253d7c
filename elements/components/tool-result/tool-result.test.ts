import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import { all, byRole, click, focused, mount, press, textOf, until, untilText } from '../../test-support/harness.js';
import type { ToolResultElement } from './index.js';
import './index.js';

const text = (value: string) => ({ type: 'text', text: value });
const show = (content: unknown[], more = {}) =>
  mount<ToolResultElement>(html`<tool-result .result=${{ content, ...more }}></tool-result>`);
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><script>top.injected=1</script></svg>';

describe('<tool-result>', () => {
  it('tells Markdown and JSON from plain text, and can show the source of either', async () => {
    await show([
      text('# a comment\nx = a * b * c'),
      text('## Title\n[link](https://example.com)'),
      text('{"a":[1,null]}'),
    ]);
    expect(
      all('[part=block]').map((block) => block.querySelector('[part=text], [part=markdown], [part=json]')?.part.value),
    ).to.eql(['text', 'markdown', 'json']);
    await expectAccessible();
    await click(byRole('button', 'Show as plain text'));
    await untilText('## Title');
  });

  it('never shows a long integer rounded', async () => {
    await show([text('{"id": 1234567890123456789}')]);
    await untilText('1234567890123456789');
  });

  it('shows an image without running it, and says when one cannot be shown', async () => {
    await show([
      { type: 'image', mimeType: 'image/svg+xml', data: btoa(SVG) },
      { type: 'image', mimeType: 'image/png', data: '%%%' },
    ]);
    await until(() => all<HTMLImageElement>('img')[0].naturalWidth === 30);
    await untilText('This cannot be shown here.');
    await click(byRole('button', 'Download result.png'));
    await untilText('not valid base64');
    expect(window).not.to.have.property('injected');
    await expectAccessible();
  });

  it('plays audio only when asked', async () => {
    const wav =
      'RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x04\0\0\0\x80\x80\x80\x80';
    await show([{ type: 'audio', mimeType: 'audio/wav', data: btoa(wav) }]);
    const audio = await until(() => all<HTMLAudioElement>('audio').find(({ readyState }) => readyState > 0));
    expect([audio.paused, audio.controls]).to.eql([true, true]);
  });

  it('shows resources inert, links only to the web, and keeps blocks of unknown kinds', async () => {
    await show([
      {
        type: 'resource',
        resource: { uri: 'ui://app/page.html', mimeType: 'text/html', text: '<iframe src=x></iframe>' },
      },
      {
        type: 'resource',
        resource: { uri: 'file:///a%20b.pdf', mimeType: 'application/pdf', blob: btoa('x'.repeat(1500)) },
      },
      { type: 'resource_link', uri: 'javascript:alert(1)', name: 'Bad' },
      { type: 'resource_link', uri: 'https://example.com/a', name: 'Good' },
      { type: 'hologram', depth: 3 },
      null,
    ]);
    expect(textOf()).to.include('<iframe src=x></iframe>').and.include('a b.pdf').and.include('1.5 kB');
    expect(all('iframe, a').map((link) => link.textContent)).to.eql(['Good']);
    await click(all('summary')[0]);
    await untilText('"hologram"');
    await expectAccessible();
  });

  it('marks an error in words, and says when there is nothing', async () => {
    const element = await show([text('No such page.')], { isError: true });
    await untilText('The tool reported an error No such page.');
    await expectAccessible();
    element.result = { content: [] };
    await untilText('The tool returned nothing.');
  });

  it('pages through long text without losing a character, by keyboard', async () => {
    const long = `x${'😀'.repeat(3000)}${'line\n'.repeat(1500)}`;
    await show([text(long)]);
    (await byRole('button', 'Show more')).focus();
    await expectAccessible();
    await press('Enter', 'Enter');
    const pages = all('.page').map((page) => page.textContent ?? '');
    expect([pages.length, pages.join('') === long, pages.every((page) => page.isWellFormed())]).to.eql([3, true, true]);
    expect(focused().matches('.pages')).to.equal(true);
  });

  it('pages through long Markdown by whole paragraphs', async () => {
    await show([text(`${`## Part\n\n${'word '.repeat(1200)}\n\n`.repeat(3)}## End`)]);
    expect(all('[role=heading]')).to.have.length(2);
    await click(byRole('button', 'Show more'));
    expect(all('[role=heading]').map(textOf)).to.eql(['Part', 'Part', 'Part', 'End']);
  });

  it('formats only so much Markdown at once, and the rest on request', async () => {
    await show(Array(3).fill(text(`## Title\n\n${'word '.repeat(12_000)}`)));
    expect(all('[part=markdown]')).to.have.length(1);
    await click(all('[aria-pressed=true]')[0]);
    expect(all('[part=markdown]')).to.have.length(2);
  });

  it('renders only a small part of a huge result', async () => {
    let deep: unknown = 'bottom';
    for (let level = 0; level < 50_000; level++) deep = [deep];
    const rows = Array.from({ length: 500_000 }, (_, id) => ({ id }));
    const element = await show([text('word '.repeat(4_000_000)), ...Array(10_000).fill(text('x'))], {
      structuredContent: { deep, rows, long: 'y'.repeat(5_000_000) },
    });
    await click(all('summary')[0]);
    await click(until(() => all('summary').find((summary) => textOf(summary).includes('500,000 items'))));
    await byRole('button', 'Show more (499,950 left)');
    await byRole('button', 'Show more (9,981 left)');
    expect(all('*', element).length).to.be.below(2000);
    expect(textOf().length).to.be.below(10_000);
  });
});
