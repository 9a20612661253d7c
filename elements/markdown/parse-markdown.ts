import { getDefaults, Lexer, type Token } from 'marked';

/** Longer text is not parsed. */
export const MAX_MARKDOWN_LENGTH = 100_000;
const MAX_LINES = 3000;
/** Quotes, lists and emphasis inside each other. */
const MAX_DEPTH = 24;
/** Each mark may make the parser read the rest of its paragraph, so the cost is marks times length. */
const MAX_INLINE_COST = 10_000_000;

/** Gives up on text that would hold up the page. */
class BoundedLexer extends Lexer {
  #depth = 0;
  #cost = 0;

  #nested<Tokens>(read: () => Tokens): Tokens {
    if (++this.#depth > MAX_DEPTH) throw new RangeError('Too deep');
    const tokens = read();
    this.#depth--;
    return tokens;
  }

  override blockTokens<List extends Token[]>(source: string, tokens?: List, lastParagraphClipped?: boolean): List {
    return this.#nested(() => super.blockTokens(source, tokens, lastParagraphClipped) as List);
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    this.#cost += source.length * (source.match(/[*_~`[(<@]/g)?.length ?? 0);
    if (this.#cost > MAX_INLINE_COST) throw new RangeError('Too intricate');
    return this.#nested(() => super.inlineTokens(source, tokens));
  }
}

/** GitHub-flavoured tokens, or undefined for text that is past a limit. */
export function parseMarkdown(text: string): Token[] | undefined {
  if (text.length > MAX_MARKDOWN_LENGTH || text.split('\n', MAX_LINES + 1).length > MAX_LINES) return undefined;
  try {
    // Fresh options, because a page that uses marked itself may have changed the shared ones.
    return new BoundedLexer(getDefaults()).lex(text);
  } catch {
    return undefined;
  }
}
