import { LineBreaker } from 'linebreak';
import type { FontChooser } from './fonts.js';
import { type Span, type Style, textOf } from './spans.js';

/** Soft hyphens, direction marks, emoji selectors and the like. The joiners stay, because they change letters' forms. */
const INVISIBLE = /(?![\u200c\u200d])\p{Default_Ignorable_Code_Point}/gu;
/** A letter with its marks. `Intl.Segmenter` takes time in proportion to the square of a text's length on Node 20. */
const GRAPHEME = /[^\n][\p{M}\u200c\u200d]*/gu;
const CODE_SCALE = 0.92;
const ROUNDING = 0.01;

/** Text in one style and one font. */
export interface Run extends Span {
  font: string;
  size: number;
  width: number;
}

export type Line = readonly Run[];

export const widthOf = (runs: Line): number => runs.reduce((sum, run) => sum + run.width, 0);

/** Breaks styled text into lines, where Unicode allows it. */
export class LineWrapper {
  constructor(
    private readonly document: PDFKit.PDFDocument,
    private readonly fontChooser: FontChooser,
  ) {}

  wrap(spans: readonly Span[], size: number, maxWidth: number): Line[] {
    const lines: Run[][] = [[]];
    let used = 0;
    const breakLine = (): void => {
      lines.push([]);
      used = 0;
    };
    const add = (runs: Run[]): void => {
      if (used > 0 && used + widthOf(this.trimEnd(runs)) > maxWidth + ROUNDING) breakLine();
      lines.at(-1)?.push(...runs);
      used += widthOf(runs);
    };
    for (const { runs, endsLine } of this.words(spans, size)) {
      if (widthOf(this.trimEnd(runs)) <= maxWidth + ROUNDING) add(runs);
      else
        for (const run of runs) for (const [letter] of run.text.matchAll(GRAPHEME)) add([this.withText(run, letter)]);
      if (endsLine) breakLine();
    }
    return lines.map((line) => this.trimEnd(this.mergeRuns(line)));
  }

  /** The widths of the longest word, and of the text on one line. */
  measure(spans: readonly Span[], size: number): { min: number; max: number } {
    const widths = { min: 0, max: 0 };
    for (const { runs } of this.words(spans, size)) {
      widths.min = Math.max(widths.min, widthOf(runs));
      widths.max += widthOf(runs);
    }
    return widths;
  }

  private *words(given: readonly Span[], size: number): Generator<{ runs: Run[]; endsLine: boolean }> {
    const spans = given.map(({ text, style }) => ({
      style,
      text: text
        .replace(INVISIBLE, '')
        .replace(/[\r\v\f\u0085\u2028\u2029]/g, '\n')
        .replaceAll('\t', '    ')
        .normalize(),
    }));
    const whole = textOf(spans);
    const breaker = new LineBreaker(whole);
    let [at, index, spanStart] = [0, 0, 0];
    for (let next = breaker.nextBreak(); next; next = breaker.nextBreak()) {
      const runs: Run[] = [];
      while (at < next.position) {
        const { text, style } = spans[index] as Span;
        const end = Math.min(next.position, spanStart + text.length);
        runs.push(...this.runsOf(whole.slice(at, end), style, size));
        at = end;
        if (end < spanStart + text.length) break;
        spanStart = end;
        index++;
      }
      yield { runs, endsLine: whole[at - 1] === '\n' };
    }
  }

  private runsOf(text: string, style: Style, size: number): Run[] {
    const base = { style, size: style.isCode ? size * CODE_SCALE : size, width: 0 };
    const letters = text.match(GRAPHEME) ?? [];
    return this.mergeRuns(letters.map((text) => ({ text, font: this.fontChooser.choose(text, style), ...base })));
  }

  private withText(run: Run, text: string): Run {
    return { ...run, text, width: this.document.font(run.font, run.size).widthOfString(text) };
  }

  private trimEnd(runs: Run[]): Run[] {
    const last = runs.at(-1);
    return last?.text.endsWith(' ') ? runs.with(-1, this.withText(last, last.text.trimEnd())) : runs;
  }

  /** Joins neighbours of one font and style, and measures them. */
  private mergeRuns(runs: readonly Run[]): Run[] {
    const joined: Run[] = [];
    for (const run of runs) {
      const last = joined.at(-1);
      if (last?.font === run.font && last.style === run.style) last.text += run.text;
      else joined.push({ ...run });
    }
    return joined.map((run) => this.withText(run, run.text));
  }
}
