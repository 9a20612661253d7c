import { MAX_MARKDOWN_LENGTH } from '../../markdown/parse-markdown.js';

export type TextFormat = 'auto' | 'markdown' | 'text';
export type TextForm = { kind: 'plain' | 'markdown' } | { kind: 'json'; data: unknown };

/** Longer text is not tried as JSON. */
const MAX_JSON_LENGTH = 2_000_000;
/** A fence, a table's rule, a link, bold text, or a heading below the top level: `# ` alone is as often a comment. */
const MARKDOWN_SIGNS =
  /^```|^\|? ?:?-{3,}:? ?\||\[[^[\]\n]{1,200}\]\(https?:|(?:^|\s)\*\*\w[^*\n]{0,200}\*\*|^#{2,6} \S/m;
/** A number that JavaScript would round, and so show wrongly. */
const LONG_INTEGER = /[:,[]\s{0,200}-?\d{16,}/;

/** MCP does not say what a text block holds, so `auto` goes by its type, if it has one, and else by its looks. */
export function formOfText(text: string, format: TextFormat, mimeType = ''): TextForm {
  if (format === 'text') return { kind: 'plain' };
  const markdown: TextForm = { kind: text.length > MAX_MARKDOWN_LENGTH ? 'plain' : 'markdown' };
  if (mimeType.startsWith('text/markdown') || (format === 'markdown' && !mimeType)) return markdown;
  if (text.length <= MAX_JSON_LENGTH && /^\s*[[{]/.test(text) && !LONG_INTEGER.test(text)) {
    try {
      return { kind: 'json', data: JSON.parse(text) };
    } catch {
      // It only began like JSON.
    }
  }
  return !mimeType && markdown.kind === 'markdown' && MARKDOWN_SIGNS.test(text) ? markdown : { kind: 'plain' };
}
