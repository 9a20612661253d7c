import { parse, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import { attributeOf, checkingDepth, isElement } from '../../../kernel/html-tree.js';
import { Refusal } from '../../../kernel/threads/answer-job.js';

const MAX_DEPTH = 1000;
const MAX_LIST_INDENT = 8;
const setOf = (list: string): Set<string> => new Set(list.split(' '));
const SKIPPED_TAGS = setOf(
  'head script style template svg canvas iframe object audio video select button textarea nav dialog',
);
const SKIPPED_ROLES = setOf('navigation banner contentinfo search dialog');
/** Skipped outside the content, where they belong to the site. Inside it they belong to the article. */
const SITE_LAYOUT_TAGS = setOf('header footer aside');
const PARAGRAPH_TAGS = setOf('p blockquote table dl figure section article main details address fieldset hr');
const LINE_TAGS = setOf('div dt dd tr caption figcaption summary form header footer aside center legend');

function isHidden(element: Tree.Element): boolean {
  return (
    ![undefined, 'until-found'].includes(attributeOf(element, 'hidden')) ||
    attributeOf(element, 'aria-hidden') === 'true' ||
    /display\s*:\s*none|visibility\s*:\s*hidden/i.test(attributeOf(element, 'style') ?? '')
  );
}

function isSkipped(element: Tree.Element): boolean {
  // The title of a section that folds, such as a question above its answer.
  const isTitle = element.tagName === 'button' && /^h[1-6]$/.test(element.parentNode?.nodeName ?? '');
  return (SKIPPED_TAGS.has(element.tagName) && !isTitle) || SKIPPED_ROLES.has(attributeOf(element, 'role') ?? '');
}

function findAll(root: Tree.ParentNode, test: (element: Tree.Element) => boolean): Tree.Element[] {
  return root.childNodes
    .filter(isElement)
    .flatMap((child) =>
      isHidden(child) || child.tagName === 'svg' ? [] : test(child) ? [child] : findAll(child, test),
    );
}

function rawText(node: Tree.Node): string {
  if (!isElement(node)) return 'value' in node ? node.value : '';
  if (node.tagName === 'br') return '\n';
  if (isHidden(node) || SKIPPED_TAGS.has(node.tagName)) return '';
  const text = node.childNodes.map(rawText).join('');
  // Many highlighters put each line of code in a block, with no line feed.
  return node.tagName === 'div' && !text.endsWith('\n') ? `${text}\n` : text;
}

/**
 * Writes elements as text, with Markdown's marks for headings, lists, links and code.
 *
 * It is not html-to-text, turndown, node-html-markdown or hast-util-to-mdast. Each takes more than the job's time on
 * 1 MiB of text in deeply nested lists, and would need rules of ours for tables and superscripts.
 */
class TextWriter {
  readonly parts: string[] = [];
  /** What comes before the next word, if there is one: line feeds or a space, then marks. */
  private breaks = 0;
  private hasSpace = false;
  private marks = '';
  private listDepth = 0;
  private cellDepth = 0;

  constructor(private readonly base: string) {}

  write(node: Tree.Node, isInContent: boolean): void {
    if (!isElement(node)) {
      if ('value' in node) this.writeText(node.value);
      return;
    }
    const tag = node.tagName;
    if (isSkipped(node) || isHidden(node)) return;
    if (!isInContent && SITE_LAYOUT_TAGS.has(tag)) return;
    const children = (): void => {
      for (const child of node.childNodes) this.write(child, isInContent || tag === 'article' || tag === 'section');
    };
    if (tag === 'br') this.addBreaks(1);
    else if (tag === 'img')
      this.writeText(attributeOf(node, 'alt')?.trim() ? ` [Image: ${attributeOf(node, 'alt')}] ` : '');
    else if (tag === 'pre') this.writeBlock(2, '', () => this.append(`\`\`\`\n${rawText(node).trimEnd()}\n\`\`\``));
    else if (tag === 'a') this.writeLink(attributeOf(node, 'href'), children);
    else if (tag === 'sup') this.writeMarked('^', children);
    // An old price must not read as the present one.
    else if (tag === 'del' || tag === 's') this.writeMarked('~~', children, '~~');
    else if (/^h[1-6]$/.test(tag)) this.writeBlock(2, `${'#'.repeat(Number(tag[1]))} `, children);
    else if (tag === 'ul' || tag === 'ol') this.writeList(node, isInContent);
    else if (tag === 'li') this.writeBlock(1, '- ', children);
    else if (tag === 'td' || tag === 'th') this.writeCell(node, children);
    else if (PARAGRAPH_TAGS.has(tag) || LINE_TAGS.has(tag)) this.writeBlock(LINE_TAGS.has(tag) ? 1 : 2, '', children);
    else children();
  }

  private writeList(list: Tree.Element, isInContent: boolean): void {
    const indent = '  '.repeat(Math.min(this.listDepth, MAX_LIST_INDENT));
    let number = Number.parseInt(attributeOf(list, 'start') ?? '', 10) || 1;
    this.writeBlock(this.listDepth++ > 0 ? 1 : 2, '', () => {
      for (const item of list.childNodes) {
        if (!isElement(item) || item.tagName !== 'li' || isHidden(item)) this.write(item, isInContent);
        else {
          this.writeBlock(1, indent + (list.tagName === 'ol' ? `${number++}. ` : '- '), () => {
            for (const child of item.childNodes) this.write(child, isInContent);
          });
        }
      }
    });
    this.listDepth--;
  }

  /** A row of data stays on one line. A cell with a table or a heading in it is there for layout. */
  private writeCell(cell: Tree.Element, children: () => void): void {
    const isLayout = findAll(cell, ({ tagName }) => /^(table|h[1-6])$/.test(tagName)).length > 0;
    if (isLayout) this.writeBlock(1, '', children);
    else {
      this.writeText(' | ');
      this.cellDepth++;
      children();
      this.cellDepth--;
    }
  }

  private writeLink(href: string | undefined, children: () => void): void {
    const url = href && !href.startsWith('#') && URL.canParse(href, this.base) ? new URL(href, this.base) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) children();
    else this.writeMarked('[', children, `](${url.href})`);
  }

  private writeBlock(breaks: number, mark: string, children: () => void): void {
    this.addBreaks(breaks);
    this.writeMarked(mark, children);
    this.addBreaks(breaks);
  }

  /** The marks are written only if there is text between them. */
  private writeMarked(mark: string, children: () => void, closingMark = ''): void {
    const [before, count] = [this.marks, this.parts.length];
    // A heading's or an item's mark goes before the bracket of a link around it: "# [Title](…)".
    this.marks = mark.endsWith(' ') ? before.replace(/\[?$/, (bracket) => mark + bracket) : before + mark;
    children();
    if (this.parts.length === count) this.marks = before;
    else if (closingMark) this.parts.push(closingMark);
  }

  private addBreaks(count: number): void {
    if (this.cellDepth > 0) this.hasSpace = true;
    else this.breaks = Math.max(this.breaks, count);
  }

  private writeText(text: string): void {
    this.hasSpace ||= /^\s/.test(text);
    if (!text.trim()) return;
    this.append(text.trim().replace(/\s+/g, ' '));
    this.hasSpace = /\s/.test(text.at(-1) as string);
  }

  private append(text: string): void {
    const gap = '\n'.repeat(this.breaks) || (this.hasSpace ? ' ' : '');
    this.parts.push((this.parts.length > 0 ? gap : '') + this.marks + text);
    [this.breaks, this.hasSpace, this.marks] = [0, false, ''];
  }
}

/** The page's `main`, else its only `article`, else its body without the site's header, footer and navigation. */
export function readableText(html: string, url: string): { title: string; text: string } {
  const treeAdapter = checkingDepth((_element, depth) => {
    if (depth > MAX_DEPTH) throw new Refusal(`Its elements are nested more than ${MAX_DEPTH} deep.`);
  });
  const document = parse(html, { scriptingEnabled: false, treeAdapter });
  const named = (tag: string): Tree.Element[] => findAll(document, ({ tagName }) => tagName === tag);
  const [baseHref = ''] = named('base').map((base) => attributeOf(base, 'href'));
  const base = URL.canParse(baseHref, url) ? new URL(baseHref, url).href : url;
  const textOf = (roots: Tree.Element[], isContent: boolean): string => {
    const writer = new TextWriter(base);
    for (const root of roots) for (const child of root.childNodes) writer.write(child, isContent);
    return writer.parts.join('');
  };
  const main = findAll(document, (element) => element.tagName === 'main' || attributeOf(element, 'role') === 'main');
  const articles = named('article');
  // Some pages hide their body until a script has run.
  const bodies = document.childNodes.filter(isElement).flatMap((root) => root.childNodes.filter(isElement).slice(1));
  const whole = textOf(bodies, false);
  const article = articles.length === 1 ? textOf(articles, true) : '';
  const text = textOf(main, true) || (article.length > whole.length / 2 ? article : whole) || textOf(bodies, true);
  const [title = ''] = named('title').map(rawText);
  return { title: title.replace(/\s+/g, ' ').trim(), text };
}
