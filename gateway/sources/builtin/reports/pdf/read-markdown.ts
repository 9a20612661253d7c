import { Lexer, Marked, type Token } from 'marked';
import { Refusal } from '../../../../kernel/threads/answer-job.js';

/** Each mark of emphasis may make the parser read the rest of its paragraph, so the cost is marks times length. */
const MAX_INLINE_COST = 50_000_000;

/** A footnote would be taken for a link's definition, which is not printed. `false` leaves the line to the usual rule. */
const { defaults } = new Marked({ tokenizer: { def: (source) => (/^ {0,3}\[\^/.test(source) ? undefined : false) } });

class BoundedLexer extends Lexer {
  private cost = 0;

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    this.cost += source.length * (source.match(/[*_~]/g)?.length ?? 0);
    if (this.cost <= MAX_INLINE_COST) return super.inlineTokens(source, tokens);
    throw new Refusal(
      `No PDF was made: each paragraph's length times its number of *, _ and ~ adds up to more than ${MAX_INLINE_COST}. Use shorter paragraphs.`,
    );
  }
}

export function readMarkdown(markdown: string): Token[] {
  try {
    return new BoundedLexer(defaults).lex(markdown.replace(/^\ufeff/, ''));
  } catch (error) {
    throw error instanceof Refusal
      ? error
      : new Refusal('No PDF was made: the Markdown is nested too deep to be read.');
  }
}
