import type { MarkedToken, Token } from 'marked';
import { type DefaultTreeAdapterTypes, parseFragment } from 'parse5';

export interface Style {
  isBold?: boolean;
  isItalic?: boolean;
  isCode?: boolean;
  isStruck?: boolean;
  link?: string;
}

/** Text in one style. A line feed in it breaks the line. */
export interface Span {
  text: string;
  style: Style;
}

const BEFORE_FOOTNOTE = /\n(?=\[\^[^\s\]]{1,100}\]:)/;
const collapseSpaces = (text: string): string => text.replace(/[ \t\n]+/g, ' ');

function decodeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    const [node] = parseFragment(entity).childNodes as DefaultTreeAdapterTypes.TextNode[];
    // HTML also takes a name's start for an entity, and makes "©right;" of "&copyright;".
    return node && !/.;$/.test(node.value) ? node.value : entity;
  });
}

function linkOf(href: string): string | undefined {
  return /^(https?|mailto):/i.test(href) && URL.canParse(href) ? new URL(href).href : undefined;
}

/** HTML is printed as it is written, but for comments and line breaks. */
export function textOfHtml(html: string): string {
  return html.replace(/<!--[\s\S]*?(-->|$)/g, (comment, end) => (end ? '' : comment)).replace(/<br ?\/?>/gi, '\n');
}

export const textOf = (spans: readonly Span[]): string => spans.map(({ text }) => text).join('');

export function spansOf(tokens: readonly Token[], style: Style = {}): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case 'strong':
        return spansOf(token.tokens, { ...style, isBold: true });
      case 'em':
        return spansOf(token.tokens, { ...style, isItalic: true });
      case 'del': {
        if (token.raw.startsWith('~~')) return spansOf(token.tokens, { ...style, isStruck: true });
        // One tilde means "about" or a range far more often, and "5~10 or 20~30" must not become "510 or 2030".
        const tilde = { text: '~', style };
        return [tilde, ...spansOf(token.tokens, style), tilde];
      }
      case 'link':
        return spansOf(token.tokens, { ...style, link: linkOf(decodeEntities(token.href)) });
      case 'codespan':
        return [{ text: token.text, style: { ...style, isCode: true } }];
      case 'image':
        return [
          { text: `[Image${token.text && `: ${decodeEntities(token.text)}`}]`, style: { ...style, isItalic: true } },
        ];
      case 'br':
        return [{ text: '\n', style }];
      case 'html':
        return [{ text: textOfHtml(token.text), style }];
      case 'escape':
        return [{ text: token.text, style }];
      case 'checkbox':
        return [];
      case 'text':
        if (token.tokens) return spansOf(token.tokens, style);
        return [{ text: decodeEntities(token.text.split(BEFORE_FOOTNOTE).map(collapseSpaces).join('\n')), style }];
      default:
        return [{ text: token.raw, style }];
    }
  });
}
