import type { MarkedToken, Token, Tokens } from 'marked';
import { Refusal } from '../../../../kernel/threads/answer-job.js';
import { type Line, type LineWrapper, widthOf } from './lines.js';
import { COLOURS, lineHeightOf, type PageCursor } from './page-cursor.js';
import { type Span, spansOf, textOf, textOfHtml } from './spans.js';
import { printTable } from './table.js';

const SIZE = 10;
const CODE_SIZE = 9;
const HEADING_SIZES = [20, 14.5, 12, 10.5, 10, 10];
const GAP = 8;
const INDENT = 16;
const MAX_DEPTH = 12;
/** What must fit under a heading, so that it does not end a page. */
const AFTER_HEADING = 70;

/** The area that a block is laid out in. */
export interface Frame {
  left: number;
  width: number;
  depth: number;
  /** The x position of the bar of each quote around it. */
  bars: readonly number[];
}

/** Prints Markdown's blocks, one under the other. */
export class BlockPrinter {
  /** List markers that wait for their item's first line, which may be on the next page. */
  private markers: { line: Line; left: number }[] = [];

  constructor(
    private readonly document: PDFKit.PDFDocument,
    private readonly cursor: PageCursor,
    private readonly wrapper: LineWrapper,
  ) {}

  print(tokens: readonly Token[], frame: Frame, gap: number = GAP): void {
    if (frame.depth > MAX_DEPTH) {
      throw new Refusal(`No PDF was made: lists and quotes are nested more than ${MAX_DEPTH} deep.`);
    }
    const blocks = (tokens as MarkedToken[]).filter(
      (token) =>
        !['space', 'def', 'checkbox'].includes(token.type) && (token.type !== 'html' || textOfHtml(token.text).trim()),
    );
    for (const [index, block] of blocks.entries()) {
      if (index > 0) this.addGap(gap, frame);
      this.printBlock(block, frame);
    }
  }

  private printBlock(token: MarkedToken, frame: Frame): void {
    const { left, width, depth, bars } = frame;
    if (token.type === 'heading') this.printHeading(token, frame);
    else if (token.type === 'list') this.printList(token, frame);
    else if (token.type === 'code') this.printCode(token.text, frame);
    else if (token.type === 'blockquote') {
      this.print(token.tokens, { left: left + INDENT, width: width - INDENT, depth: depth + 1, bars: [...bars, left] });
    } else if (token.type === 'table') {
      this.flushMarkers(frame);
      printTable(token, this.cursor, this.wrapper, left, width);
      this.cursor.skip(GAP / 2);
    } else if (token.type === 'hr') {
      this.flushMarkers(frame);
      this.addGap(GAP / 2, frame);
      this.cursor.fill(left, width, 0.6, COLOURS.rule);
      this.addGap(GAP / 2, frame);
    } else if (token.type === 'html') this.printText([{ text: textOfHtml(token.text).trim(), style: {} }], SIZE, frame);
    else this.printText(spansOf(token.type === 'paragraph' ? token.tokens : [token]), SIZE, frame);
  }

  private printHeading({ tokens, depth }: Tokens.Heading, frame: Frame): void {
    const size = HEADING_SIZES[depth - 1] as number;
    const spans = spansOf(tokens, { isBold: true });
    this.addGap(size * 0.6, frame);
    this.cursor.ensureSpace(lineHeightOf(size) + AFTER_HEADING);
    if (depth <= 2) this.document.outline.addItem(textOf(spans));
    this.printText(spans, size, frame);
    this.cursor.y -= GAP / 2;
  }

  private printList({ items, ordered, start, loose }: Tokens.List, frame: Frame): void {
    const markers = items.map(({ task, checked }, index) => {
      const box = task ? (checked ? '☑' : '☐') : '';
      const text = ordered ? `${Number(start) + index}. ${box}` : box || (frame.depth % 2 ? '◦' : '•');
      return this.wrapper.wrap([{ text, style: {} }], SIZE, Number.POSITIVE_INFINITY)[0] as Line;
    });
    const indent = markers.reduce((widest, line) => Math.max(widest, widthOf(line) + 6), INDENT);
    const inner = { ...frame, left: frame.left + indent, width: frame.width - indent, depth: frame.depth + 1 };
    const gap = loose ? GAP : GAP / 4;
    for (const [index, item] of items.entries()) {
      const line = markers[index] as Line;
      if (index > 0) this.addGap(gap, frame);
      this.markers.push({ line, left: inner.left - 6 - widthOf(line) });
      this.print(item.tokens, inner, gap);
      this.flushMarkers(inner);
    }
  }

  private printCode(text: string, frame: Frame): void {
    const shaded = (height: number, line?: Line): void => {
      this.cursor.ensureSpace(height);
      // A little taller than its line, or readers show seams between the strips.
      this.cursor.fill(frame.left, frame.width, height + 0.5, COLOURS.shade);
      if (line) this.printLine(line, CODE_SIZE, { ...frame, left: frame.left + GAP });
      else this.addGap(height, frame);
    };
    const lines = this.wrapper.wrap([{ text, style: { isCode: true } }], CODE_SIZE, frame.width - 2 * GAP);
    this.cursor.ensureSpace(Math.min(lines.length, 3) * lineHeightOf(CODE_SIZE) + 2 * GAP);
    shaded(GAP * 0.75);
    for (const line of lines) shaded(lineHeightOf(CODE_SIZE), line);
    shaded(GAP * 0.75);
  }

  private printText(spans: readonly Span[], size: number, frame: Frame): void {
    const lines = this.wrapper.wrap(spans, size, frame.width);
    this.cursor.ensureSpace(Math.min(lines.length, 2) * lineHeightOf(size));
    for (const line of lines) this.printLine(line, size, frame);
  }

  private printLine(line: Line, size: number, frame: Frame): void {
    this.cursor.ensureSpace(lineHeightOf(size));
    for (const marker of this.markers.splice(0)) this.cursor.print(marker.line, marker.left, SIZE);
    this.cursor.print(line, frame.left, size, frame.bars.length > 0 ? COLOURS.muted : COLOURS.text);
    this.drawQuoteBars(lineHeightOf(size), frame);
    this.cursor.y += lineHeightOf(size);
  }

  private flushMarkers(frame: Frame): void {
    if (this.markers.length > 0) this.printLine([], SIZE, frame);
  }

  private addGap(height: number, frame: Frame): void {
    this.drawQuoteBars(height, frame);
    this.cursor.skip(height);
  }

  private drawQuoteBars(height: number, { bars }: Frame): void {
    for (const x of bars) this.cursor.fill(x, 2.5, height + 0.5, COLOURS.rule);
  }
}
