import { html, nothing, type TemplateResult } from 'lit';
import type { Reading } from './reading.js';

const FIRST_PAGE = { characters: 4000, lines: 40 };
const NEXT_PAGE = { characters: 50_000, lines: 1000 };

function pageEnd(text: string, start: number, { characters, lines }: typeof FIRST_PAGE): number {
  const page = text.slice(start, start + characters);
  const byLines = page.split('\n', lines).join('\n').length + 1;
  const end = start + Math.min(page.length, byLines);
  // Never between the halves of a surrogate pair.
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end;
}

/** Text a page at a time. Each page is a box of its own, so that a new one does not lay out the earlier ones again. */
export function pagedText(reading: Reading, place: string, text: string, first = FIRST_PAGE): TemplateResult {
  const count = reading.get(`${place} pages`, () => 1);
  const pages: string[] = [];
  let shown = 0;
  while (pages.length < count && shown < text.length) {
    const end = pageEnd(text, shown, shown ? NEXT_PAGE : first);
    pages.push(text.slice(shown, end));
    shown = end;
  }
  const more = (event: Event): void =>
    reading.extend(`${place} pages`, count + 1, event, pageEnd(text, shown, NEXT_PAGE) >= text.length);
  const footer = html`<span class="more">
    <button class="button small" part="more" @click=${more}>${reading.t('resultMore')}</button>
    <span class="small">${reading.t('resultShown', { shown, count: text.length })}</span>
  </span>`;
  return html`<span class="pages">${pages.map((page) => html`<span class="page">${page}</span>`)}</span>${shown < text.length ? footer : nothing}`;
}

/** A list `size` items at a time. */
export function pagedItems<Item>(
  reading: Reading,
  place: string,
  items: readonly Item[],
  size: number,
  template: (item: Item, index: number) => unknown,
): TemplateResult {
  const shown = reading.get(`${place} items`, () => size);
  const left = items.length - shown;
  const more = (event: Event): void => reading.extend(`${place} items`, shown + size, event, left <= size);
  const footer = html`<span class="more">
    <button class="button small" part="more" @click=${more}>${reading.t('resultMoreItems', { count: left })}</button>
  </span>`;
  return html`<div class="items">${items.slice(0, shown).map(template)}</div>${left > 0 ? footer : nothing}`;
}
