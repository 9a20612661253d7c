import { expect } from 'chai';
import { GrowingMarkdown } from './growing-markdown.js';
import { parseMarkdown } from './parse-markdown.js';

const LINES = [
  '',
  '',
  '# Ferns',
  'Some **bold** text',
  '1. one',
  '2. two',
  '- item',
  '  more',
  '> quote',
  '```',
  '| a | b |',
  '|---|---|',
  '---',
  '    code',
];

const outline = (tokens) =>
  tokens.filter(({ type }) => type !== 'space').map(({ type, raw }) => `${type} ${raw.trim()}`);

describe('a growing text', () => {
  it('has the blocks that it would have if it had come at once, however it is cut', () => {
    let seed = 7;
    const below = (limit) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % limit;
    };
    for (let round = 0; round < 200; round++) {
      const text = Array.from({ length: 14 }, () => LINES[below(LINES.length)]).join('\n');
      const growing = new GrowingMarkdown();
      for (let end = 1; end < text.length; end += 1 + below(6)) growing.read(text.slice(0, end), false);
      expect(outline(growing.read(text, false)), JSON.stringify(text)).to.deep.equal(outline(parseMarkdown(text)));
    }
  });

  it('keeps its early blocks as they are, and resolves a late link once it is whole', () => {
    const growing = new GrowingMarkdown();
    const start = 'See [ferns].\n\nTwo\n\nThree\n\nFour';
    const [first] = growing.read(start, false);
    const text = `${start}\n\n[ferns]: https://example.com`;
    expect(growing.read(text, false)[0]).to.equal(first);
    expect(growing.read(text, true)[0].tokens.map(({ type }) => type)).to.include('link');
  });
});
