import type { MarkedToken, Token, Tokens } from 'marked';
import { Refusal } from '../../../../kernel/threads/answer-job.js';
import type { Line, LineSetter } from './lines.js';
import { COLOURS, lineHeightOf, type Sheet } from './sheet.js';
import { type Span, spansOf, textOfHtml } from './spans.js';
import { printTable } from './table.js';

const SIZE = 10;
const CODE_SIZE = 9;
const HEADING_SIZES = [20, 14.5, 12, 10.5, 10, 10];
const GAP = 8;
const INDENT = 16;
const MAX_DEPTH = 12;
/** What must fit under a heading, so that it does not end a page. */
const AFTER_HEADING = 70;

/** The column that a block is set in. */
export interface Frame {
  left: number;
  width: number;
  depth: number;
  /** Where the bars of the quotes around it stand. */
  bars: readonly number[];
}

/** Prints Markdown's blocks, one under the other. */
export class BlockPrinter {
  /** List markers that wait for their item's first line, which may be on the next page. */
  private markers: { line: Line; right: number }[] = [];

  constructor(
    private readonly document: PDFKit.PDFDocument,
    private readonly sheet: Sheet,
    private readonly setter: LineSetter,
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
      if (index > 0) this.gap(gap, frame);
      this.block(block, frame);
    }
  }

  private block(token: MarkedToken, frame: Frame): void {
    const { left, width, depth, bars } = frame;
    if (token.type === 'heading') this.heading(token, frame);
    else if (token.type === 'list') this.list(token, frame);
    else if (token.type === 'code') this.code(token.text, frame);
    else if (token.type === 'blockquote') {
      this.print(token.tokens, { left: left + INDENT, width: width - INDENT, depth: depth + 1, bars: [...bars, left] });
    } else if (token.type === 'table') {
      this.flushMarkers(frame);
      printTable(token, this.sheet, this.setter, left, width);
      this.sheet.skip(GAP / 2);
    } else if (token.type === 'hr') {
      this.flushMarkers(frame);
      this.gap(GAP / 2, frame);
      this.sheet.fill(left, width, 0.6, COLOURS.rule);
      this.gap(GAP / 2, frame);
    } else if (token.type === 'html') this.text([{ text: textOfHtml(token.text).trim(), style: {} }], SIZE, frame);
    else this.text(spansOf(token.type === 'paragraph' ? token.tokens : [token]), SIZE, frame);
  }

  private heading({ tokens, depth }: Tokens.Heading, frame: Frame): void {
    const size = HEADING_SIZES[depth - 1] as number;
    const spans = spansOf(tokens, { isBold: true });
    this.gap(size * 0.6, frame);
    this.sheet.makeRoom(lineHeightOf(size) + AFTER_HEADING);
    if (depth <= 2) this.document.outline.addItem(spans.map(({ text }) => text).join(''));
    this.text(spans, size, frame);
    this.sheet.y -= GAP / 2;
  }

  private list({ items, ordered, start, loose }: Tokens.List, frame: Frame): void {
    const markers = items.map(({ task, checked }, index) => {
      const box = task ? (checked ? '☑' : '☐') : '';
      const text = ordered ? `${Number(start) + index}. ${box}` : box || (frame.depth % 2 ? '◦' : '•');
      return this.setter.set([{ text, style: {} }], SIZE, Number.POSITIVE_INFINITY)[0] as Line;
    });
    const indent = markers.reduce((widest, { width }) => Math.max(widest, width + 6), INDENT);
    const inner = { ...frame, left: frame.left + indent, width: frame.width - indent, depth: frame.depth + 1 };
    const gap = loose ? GAP : GAP / 4;
    for (const [index, item] of items.entries()) {
      if (index > 0) this.gap(gap, frame);
      this.markers.push({ line: markers[index] as Line, right: inner.left - 6 });
      this.print(item.tokens, inner, gap);
      this.flushMarkers(inner);
    }
  }

  private code(text: string, frame: Frame): void {
    const shaded = (height: number, line?: Line): void => {
      this.sheet.makeRoom(height);
      // A little taller than its line, or readers show seams between the strips.
      this.sheet.fill(frame.left, frame.width, height + 0.5, COLOURS.shade);
      if (line) this.line(line, CODE_SIZE, { ...frame, left: frame.left + GAP });
      else this.gap(height, frame);
    };
    const lines = this.setter.set([{ text, style: { isCode: true } }], CODE_SIZE, frame.width - 2 * GAP);
    this.sheet.makeRoom(Math.min(lines.length, 3) * lineHeightOf(CODE_SIZE) + 2 * GAP);
    shaded(GAP * 0.75);
    for (const line of lines) shaded(lineHeightOf(CODE_SIZE), line);
    shaded(GAP * 0.75);
  }

  private text(spans: readonly Span[], size: number, frame: Frame): void {
    const lines = this.setter.set(spans, size, frame.width);
    this.sheet.makeRoom(Math.min(lines.length, 2) * lineHeightOf(size));
    for (const line of lines) this.line(line, size, frame);
  }

  private line(line: Line, size: number, frame: Frame): void {
    this.sheet.makeRoom(lineHeightOf(size));
    for (const marker of this.markers.splice(0)) this.sheet.print(marker.line, marker.right - marker.line.width, SIZE);
    this.sheet.print(line, frame.left, size, frame.bars.length > 0 ? COLOURS.muted : COLOURS.text);
    this.bars(lineHeightOf(size), frame);
    this.sheet.y += lineHeightOf(size);
  }

  private flushMarkers(frame: Frame): void {
    if (this.markers.length > 0) this.line({ runs: [], width: 0 }, SIZE, frame);
  }

  private gap(height: number, frame: Frame): void {
    this.bars(height, frame);
    this.sheet.skip(height);
  }

  private bars(height: number, { bars }: Frame): void {
    for (const x of bars) this.sheet.fill(x, 2.5, height + 0.5, COLOURS.rule);
  }
}
