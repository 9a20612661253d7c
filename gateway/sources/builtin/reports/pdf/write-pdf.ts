import { buffer } from 'node:stream/consumers';
import { type Tokens, walkTokens } from 'marked';
import PDFDocument from 'pdfkit';
import { BlockPrinter } from './blocks.js';
import { type Line, LineSetter } from './lines.js';
import { readMarkdown } from './read-markdown.js';
import { COLOURS, MARGIN, Sheet } from './sheet.js';
import { spansOf } from './spans.js';
import { Typefaces } from './typefaces.js';

const FOOTER_SIZE = 8;

export interface PdfOrder {
  markdown: string;
  title?: string;
  pageSize: 'A4' | 'Letter';
  /** Files to try, in order, for characters that the built-in fonts lack. */
  fonts: readonly string[];
}

export interface Pdf {
  bytes: Uint8Array;
  title?: string;
  pages: number;
  imagesLeftOut: number;
}

export async function writePdf({ markdown, title: givenTitle, pageSize, fonts }: PdfOrder): Promise<Pdf> {
  const tokens = readMarkdown(markdown);
  const heading = tokens.find((token): token is Tokens.Heading => token.type === 'heading');
  const title =
    givenTitle?.trim() ||
    spansOf(heading?.tokens ?? [])
      .map(({ text }) => text)
      .join('');
  if (givenTitle?.trim() && heading?.depth !== 1) {
    const text = { type: 'escape', raw: title, text: title };
    tokens.unshift({ ...text, type: 'heading', depth: 1, tokens: [text] });
  }
  let imagesLeftOut = 0;
  walkTokens(tokens, ({ type }) => {
    if (type === 'image') imagesLeftOut++;
  });

  const document = new PDFDocument({
    size: pageSize.toUpperCase(),
    margin: 0,
    bufferPages: true,
    displayTitle: Boolean(title),
    info: { Creator: 'Toolbay', ...(title && { Title: title }) },
  });
  const typefaces = new Typefaces(document, fonts);
  const setter = new LineSetter(document, typefaces);
  const sheet = new Sheet(document);
  const width = document.page.width - 2 * MARGIN;
  new BlockPrinter(document, sheet, setter).print(tokens, { left: MARGIN, width, depth: 0, bars: [] });
  typefaces.refuseUnprintable();

  for (let page = 0; page < sheet.pages; page++) {
    document.switchToPage(page);
    const [line] = setter.set([{ text: `${page + 1} / ${sheet.pages}`, style: {} }], FOOTER_SIZE, width) as [Line];
    sheet.y = document.page.height - MARGIN * 0.7;
    sheet.print(line, MARGIN + (width - line.width) / 2, FOOTER_SIZE, COLOURS.muted);
  }
  document.end();
  return { bytes: await buffer(document), title, pages: sheet.pages, imagesLeftOut };
}
