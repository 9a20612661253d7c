import type { Token } from 'marked';
import { parseMarkdown } from './parse-markdown.js';

/** More text can join the last block to the one before it, as when "2" becomes the next item of a list. */
const OPEN_BLOCKS = 2;

function literalBlock(text: string): Token {
  return { type: 'html', block: true, pre: false, raw: text, text };
}

/** The blocks of a text that is still arriving. Only its last blocks are parsed again; the others keep their identity. */
export class GrowingMarkdown {
  #text = '';
  #isWhole = false;
  #settled: Token[] = [];
  #open: Token[] = [];
  /** The source of the open blocks. */
  #tail = '';

  read(text: string, isWhole: boolean): Token[] {
    if (text !== this.#text || isWhole !== this.#isWhole) this.#update(text, isWhole);
    return [...this.#settled, ...this.#open];
  }

  #update(text: string, isWhole: boolean): void {
    if (this.#isWhole || !text.startsWith(this.#text)) [this.#text, this.#tail, this.#settled] = ['', '', []];
    this.#tail = (this.#tail + text.slice(this.#text.length)).replaceAll('\r\n', '\n');
    this.#text = text;
    this.#isWhole = isWhole;
    // Once more from the start, because a link may be defined far from where it is used.
    const whole = isWhole && parseMarkdown(text);
    if (whole) [this.#settled, this.#open] = [whole, []];
    else this.#parseTail();
  }

  #parseTail(): void {
    const tokens = parseMarkdown(this.#tail) ?? [literalBlock(this.#tail)];
    const starts = tokens.flatMap(({ type }, index) => (type === 'space' ? [] : index));
    const firstOpen = starts.at(-OPEN_BLOCKS) ?? 0;
    const settled = tokens.slice(0, firstOpen);
    const source = settled.map(({ raw }) => raw).join('');
    // The parser does not keep every character, and then the place to cut is not known.
    const canSettle = this.#tail.startsWith(source);
    this.#open = canSettle ? tokens.slice(firstOpen) : tokens;
    if (!canSettle) return;
    this.#settled.push(...settled);
    this.#tail = this.#tail.slice(source.length);
  }
}
