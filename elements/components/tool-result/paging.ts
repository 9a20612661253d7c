import { html, nothing, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { parseMarkdown } from '../../markdown/parse-markdown.js';
import { renderTokens } from '../../markdown/render-markdown.js';
import type { ResultViewState } from './view-state.js';

const FIRST_PAGE = { characters: 4000, lines: 40 };
const MARKDOWN_PAGE = 10_000;
const NEXT_PAGE = { characters: 50_000, lines: 1000 };

function pageEnd(text: string, start: number, { characters, lines }: typeof FIRST_PAGE): number {
  const page = text.slice(start, start + characters);
  const byLines = page.split('\n', lines).join('\n').length + 1;
  const end = start + Math.min(page.length, byLines);
  // Never between the halves of a surrogate pair.
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end;
}

function moreText({ t }: ResultViewState, shown: number, text: string, more: (event: Event) => void): TemplateResult {
  return html`<span class="more">
    <button class="button small" part="more" @click=${more}>${t('resultMore')}</button>
    <span class="small">${t('resultShown', { shown, count: text.length })}</span>
  </span>`;
}

/** Text a page at a time. Each page is a box of its own, so that a new one does not lay out the earlier ones again. */
export function pagedText(viewState: ResultViewState, place: string, text: string, first = FIRST_PAGE): TemplateResult {
  const count = viewState.get(`${place} pages`, () => 1);
  const pages: string[] = [];
  let shown = 0;
  while (pages.length < count && shown < text.length) {
    const end = pageEnd(text, shown, shown ? NEXT_PAGE : first);
    pages.push(text.slice(shown, end));
    shown = end;
  }
  const more = (event: Event): void =>
    viewState.extend(`${place} pages`, count + 1, event, pageEnd(text, shown, NEXT_PAGE) >= text.length);
  const footer = moreText(viewState, shown, text, more);
  return html`<span class="pages">${pages.map((page) => html`<span class="page">${page}</span>`)}</span>${shown < text.length ? footer : nothing}`;
}

/** Markdown a page of whole paragraphs at a time; undefined for text that is past the parser's limits. */
export function pagedMarkdown(viewState: ResultViewState, place: string, text: string): TemplateResult | undefined {
  const tokens = viewState.get(`${place} tokens`, () => parseMarkdown(text));
  if (!tokens) return undefined;
  const pageFrom = (start: number): number => {
    let end = start;
    for (let length = 0; end < tokens.length && (length < MARKDOWN_PAGE || tokens[end]?.type === 'space'); end++) {
      length += tokens[end]?.raw.length ?? 0;
    }
    return end;
  };
  const count = viewState.get(`${place} paragraphs`, () => pageFrom(0));
  const shown = tokens.slice(0, count);
  const more = (event: Event): void =>
    viewState.extend(`${place} paragraphs`, pageFrom(count), event, pageFrom(count) === tokens.length);
  const length = shown.reduce((sum, { raw }) => sum + raw.length, 0);
  return html`${guard([tokens, count], () => renderTokens(shown))}${count < tokens.length ? moreText(viewState, length, text, more) : nothing}`;
}

/** A list `size` items at a time. */
export function pagedItems<Item>(
  viewState: ResultViewState,
  place: string,
  items: readonly Item[],
  size: number,
  template: (item: Item, index: number) => unknown,
): TemplateResult {
  const shown = viewState.get(`${place} items`, () => size);
  const left = items.length - shown;
  const more = (event: Event): void => viewState.extend(`${place} items`, shown + size, event, left <= size);
  const footer = html`<span class="more">
    <button class="button small" part="more" @click=${more}>${viewState.t('resultMoreItems', { count: left })}</button>
  </span>`;
  return html`<div class="items">${items.slice(0, shown).map(template)}</div>${left > 0 ? footer : nothing}`;
}
