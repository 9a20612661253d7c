import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { create, type Font } from 'fontkit';
import { Refusal } from '../../../../kernel/threads/answer-job.js';
import type { Style } from './spans.js';

const MAX_NAMED = 20;
/** Their letters would come out in the wrong order: lines are laid out from left to right. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

function builtInFile({ isBold, isItalic, isCode }: Style): string {
  const variant = `${isBold ? 'Bold' : ''}${isItalic ? 'Oblique' : ''}`;
  const name = `DejaVuSans${isCode ? 'Mono' : ''}${variant && `-${variant}`}`;
  return createRequire(import.meta.url).resolve(`dejavu-fonts-ttf/ttf/${name}.ttf`);
}

function describeCharacters(characters: readonly string[]): string {
  const named = characters.slice(0, MAX_NAMED).map((character) => {
    const code = `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
    return /\p{C}/u.test(character) ? code : `${character} (${code})`;
  });
  return named.join(', ') + (characters.length > MAX_NAMED ? ` and ${characters.length - MAX_NAMED} more` : '');
}

/** Finds a font for each character, and remembers those that have none. A font's name is its file's path. */
export class FontChooser {
  private readonly opened = new Map<string, Font>();
  private readonly choices = new Map<string, string[]>();
  private readonly unprintable = new Set<string>();

  constructor(
    private readonly document: PDFKit.PDFDocument,
    private readonly extraFiles: readonly string[],
  ) {}

  /** The font for a letter with its marks. */
  choose(grapheme: string, style: Style): string {
    const files = this.filesFor(style);
    const characters = [...grapheme];
    const has = (file: string, character: string): boolean =>
      !RIGHT_TO_LEFT.test(character) && this.open(file).hasGlyphForCodePoint(character.codePointAt(0) as number);
    const found = files.find((file) => characters.every((character) => has(file, character)));
    if (found) return found;
    const lacking = characters.filter((character) => !files.some((file) => has(file, character)));
    for (const character of lacking.length > 0 ? lacking : characters) this.unprintable.add(character);
    this.open(files[0] as string);
    return files[0] as string;
  }

  throwIfUnprintable(): void {
    if (this.unprintable.size === 0) return;
    const rightToLeft = [...this.unprintable].filter((character) => RIGHT_TO_LEFT.test(character));
    const missing = [...this.unprintable].filter((character) => !RIGHT_TO_LEFT.test(character));
    const reasons = [
      missing.length > 0 &&
        `No font has ${describeCharacters(missing)}. Write it without them, or have the operator add a font to reports.fonts.`,
      rightToLeft.length > 0 && `Right-to-left text is not supported: ${describeCharacters(rightToLeft)}.`,
    ];
    throw new Refusal(['No PDF was made.', ...reasons.filter(Boolean)].join(' '));
  }

  private filesFor(style: Style): string[] {
    const key = [style.isBold, style.isItalic, style.isCode].join();
    const files = this.choices.get(key) ?? [builtInFile(style), builtInFile({}), ...this.extraFiles];
    this.choices.set(key, files);
    return files;
  }

  private open(file: string): Font {
    let font = this.opened.get(file);
    if (font) return font;
    const place = `reports.fonts[${this.extraFiles.indexOf(file)}] in the gateway’s config`;
    try {
      const bytes = readFileSync(file);
      const read = create(bytes);
      font = ('fonts' in read ? read.fonts[0] : read) as Font;
      this.document.registerFont(file, bytes, 'fonts' in read ? (font.postscriptName as string) : undefined);
    } catch (error) {
      throw new Refusal(`${place} could not be read (${(error as NodeJS.ErrnoException).code ?? 'not a font'}).`);
    }
    // Pictures in place of outlines, as in most emoji fonts, would print as blanks.
    if (!('glyf' in font || 'CFF ' in font) || ['sbix', 'CBDT', 'COLR'].some((table) => table in font)) {
      throw new Refusal(`${place} is not a font of plain TrueType or CFF outlines.`);
    }
    this.opened.set(file, font);
    return font;
  }
}
