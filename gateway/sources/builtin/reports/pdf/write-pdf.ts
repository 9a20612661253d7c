import { buffer } from 'node:stream/consumers';
import { type Tokens, walkTokens } from 'marked';
import PDFDocument from 'pdfkit';
import { BlockPrinter } from './blocks.js';
import { FontChooser } from './fonts.js';
import { type Line, LineWrapper, widthOf } from './lines.js';
import { COLOURS, MARGIN, PageCursor } from './page-cursor.js';
import { readMarkdown } from './read-markdown.js';
import { spansOf, textOf } from './spans.js';

const FOOTER_SIZE = 8;

export interface PdfJob {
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

/**
 * The layout is not pdfmake's (0.3), which lets a wide table run off the page. It also takes more than the job's time on
 * a very long paragraph or to keep headings with their text, and more than its memory on a word of 20,000 letters.
 */
export async function writePdf({ markdown, title: givenTitle, pageSize, fonts }: PdfJob): Promise<Pdf> {
  const tokens = readMarkdown(markdown);
  const heading = tokens.find((token): token is Tokens.Heading => token.type === 'heading');
  const title = givenTitle?.trim() || textOf(spansOf(heading?.tokens ?? []));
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
  const fontChooser = new FontChooser(document, fonts);
  const wrapper = new LineWrapper(document, fontChooser);
  const cursor = new PageCursor(document);
  const width = document.page.width - 2 * MARGIN;
  new BlockPrinter(document, cursor, wrapper).print(tokens, { left: MARGIN, width, depth: 0, bars: [] });
  fontChooser.throwIfUnprintable();

  for (let page = 0; page < cursor.pages; page++) {
    document.switchToPage(page);
    const [line] = wrapper.wrap([{ text: `${page + 1} / ${cursor.pages}`, style: {} }], FOOTER_SIZE, width) as [Line];
    cursor.y = document.page.height - MARGIN * 0.7;
    cursor.print(line, MARGIN + (width - widthOf(line)) / 2, FOOTER_SIZE, COLOURS.muted);
  }
  document.end();
  return { bytes: await buffer(document), title, pages: cursor.pages, imagesLeftOut };
}
