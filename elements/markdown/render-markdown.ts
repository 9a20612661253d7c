import { html, nothing, type TemplateResult } from 'lit';
import type { MarkedToken, Token, Tokens } from 'marked';
import { decodeEntities } from './entities.js';
import { parseMarkdown } from './parse-markdown.js';
import { safeLink } from './safe-link.js';

/** Headings start below the page's own. */
const HEADING_OFFSET = 2;
/** A short source can ask for a vast table, because missing cells are filled in. */
const MAX_TABLE_CELLS = 10_000;

const plain = (text: string): TemplateResult => html`<p class="literal" dir="auto">${text}</p>`;

function table({ header, rows, raw }: Tokens.Table): TemplateResult {
  if (header.length * rows.length > MAX_TABLE_CELLS) return plain(raw);
  const heading = (cell: Tokens.TableCell): unknown =>
    html`<th class=${cell.align ?? ''}>${renderAll(cell.tokens)}</th>`;
  const data = (cell: Tokens.TableCell): unknown => html`<td class=${cell.align ?? ''}>${renderAll(cell.tokens)}</td>`;
  return html`<div class="table" tabindex="0"><table>
    <thead><tr>${header.map(heading)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map(data)}</tr>`)}</tbody>
  </table></div>`;
}

function list({ ordered, start, items }: Tokens.List): TemplateResult {
  const rows = items.map((item) => html`<li class=${item.task ? 'task' : ''}>${renderAll(item.tokens)}</li>`);
  return ordered ? html`<ol dir="auto" start=${start}>${rows}</ol>` : html`<ul dir="auto">${rows}</ul>`;
}

function renderToken(token: MarkedToken, inLink: boolean): unknown {
  switch (token.type) {
    case 'space':
    case 'def':
      return nothing;
    case 'paragraph':
      return html`<p dir="auto">${renderAll(token.tokens)}</p>`;
    case 'heading':
      return html`<p class="h${token.depth}" dir="auto" role="heading" aria-level=${Math.min(6, token.depth + HEADING_OFFSET)}>${renderAll(token.tokens)}</p>`;
    case 'blockquote':
      return html`<blockquote>${renderAll(token.tokens)}</blockquote>`;
    case 'code':
      return html`<pre part="code" dir="ltr"><code>${token.text}</code></pre>`;
    case 'list':
      return list(token);
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token);
    case 'hr':
      return html`<hr />`;
    case 'br':
      return html`<br />`;
    case 'strong':
      return html`<strong>${renderAll(token.tokens, inLink)}</strong>`;
    case 'em':
      return html`<em>${renderAll(token.tokens, inLink)}</em>`;
    case 'del':
      return html`<del>${renderAll(token.tokens, inLink)}</del>`;
    case 'codespan':
      return html`<code dir="ltr">${token.text}</code>`;
    case 'link':
      if (token.autolink) return safeLink(token.href, token.text);
      return safeLink(decodeEntities(token.href), token.text ? renderAll(token.tokens, true) : token.href);
    case 'image': {
      // Loading it would tell its host who read what, and its address could carry data away.
      const label = decodeEntities(token.text) || token.href.slice(0, 80);
      return html`<span class="image">${inLink ? label : safeLink(decodeEntities(token.href), label)}</span>`;
    }
    case 'text':
      // From the source, so that no reference is decoded twice.
      return token.tokens ? renderAll(token.tokens, inLink) : decodeEntities(token.raw);
    case 'escape':
      return token.text;
    case 'html':
      if (/^<br\s*\/?>$/i.test(token.raw)) return html`<br />`;
      return token.block ? plain(token.raw.trimEnd()) : token.raw;
    default:
      return token.raw;
  }
}

function renderAll(tokens: Token[], inLink = false): unknown[] {
  return tokens.map((token) => renderToken(token as MarkedToken, inLink));
}

/** One block of what `parseMarkdown` gave. */
export function renderBlock(token: Token): unknown {
  return renderToken(token as MarkedToken, false);
}

/** Some or all of what `parseMarkdown` gave. */
export function renderTokens(tokens: Token[]): TemplateResult {
  return html`<div class="markdown" part="markdown">${renderAll(tokens)}</div>`;
}

/**
 * Untrusted Markdown as inert DOM, for an element with `markdownStyles`. HTML in it is shown as text, images become
 * links, and text past the parser's limits is shown as it is. Rendering a longer version of the same text keeps
 * the nodes that are there, so it suits a streamed answer.
 */
export function renderMarkdown(text: string): TemplateResult {
  const tokens = parseMarkdown(text);
  return tokens ? renderTokens(tokens) : html`<div class="markdown" part="markdown">${plain(text)}</div>`;
}
