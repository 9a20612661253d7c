import { Refusal } from '../../../../kernel/threads/answer-job.js';
import type { Line } from './lines.js';

export const MARGIN = 60;
export const COLOURS = { text: '#1f2328', muted: '#59636e', link: '#0b57d0', rule: '#d1d9e0', shade: '#f3f5f7' };
const MAX_PAGES = 300;
const LEADING = 1.5;

export const lineHeightOf = (size: number): number => size * LEADING;

/** The pages, and how far down the last one is filled. */
export class PageCursor {
  y = MARGIN;
  pages = 1;

  constructor(private readonly document: PDFKit.PDFDocument) {}

  get contentHeight(): number {
    return this.document.page.height - 2 * MARGIN;
  }

  /** Starts a new page unless `height` fits on this one. Returns whether it did. */
  ensureSpace(height: number): boolean {
    if (this.y === MARGIN || this.y + height <= MARGIN + this.contentHeight) return false;
    if (++this.pages > MAX_PAGES) throw new Refusal(`No PDF was made: it would have more than ${MAX_PAGES} pages.`);
    this.document.addPage();
    this.y = MARGIN;
    return true;
  }

  /** Adds space between blocks, except at the top of a page. */
  skip(height: number): void {
    if (this.y > MARGIN) this.y += height;
  }

  fill(x: number, width: number, height: number, colour: string): void {
    this.document.rect(x, this.y, width, height).fill(colour);
  }

  /** Prints a line with its top at `y`, without moving `y`. */
  print(runs: Line, left: number, size: number, colour: string = COLOURS.text): void {
    const baseline = this.y + size * 1.1;
    let x = left;
    for (const { text, font, style, width, size: runSize } of runs) {
      this.document.font(font, runSize).fillColor(style.link ? COLOURS.link : colour);
      this.document.text(text, x, baseline, { lineBreak: false, baseline: 'alphabetic' });
      if (style.isStruck) this.document.rect(x, baseline - size * 0.3, width, 0.6).fill();
      if (style.link) {
        this.document.rect(x, baseline + size * 0.15, width, 0.4).fill();
        this.document.link(x, this.y, width, lineHeightOf(size), style.link);
      }
      x += width;
    }
  }
}
