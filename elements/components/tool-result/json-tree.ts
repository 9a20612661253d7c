import { css, html, nothing, type TemplateResult } from 'lit';
import { CHEVRON, icon } from '../../theme/icons.js';
import { pagedItems, pagedText } from './paging.js';
import type { ResultViewState } from './view-state.js';

const ROWS_PER_PAGE = 50;
/** Branches start open until about this many rows show. */
const OPEN_ROWS = 30;
const LONG_TEXT = { characters: 400, lines: 8 };

/** A heading that opens. What is inside is rendered only while it is open. */
export function disclosure(
  viewState: ResultViewState,
  place: string,
  summary: unknown,
  inside: () => unknown,
  startsOpen = (): boolean => false,
): TemplateResult {
  const open = viewState.get(`${place} open`, startsOpen);
  const toggle = (event: Event): void => {
    event.preventDefault();
    viewState.set(`${place} open`, !open);
  };
  return html`<details ?open=${open}>
    <summary @click=${toggle}>${icon(CHEVRON, 'chevron')}${summary}</summary>
    ${open ? html`<div class="inside">${inside()}</div>` : nothing}
  </details>`;
}

/** JSON of any size or depth, as a tree that renders only its open branches. */
export function jsonTree(viewState: ResultViewState, root: string, data: unknown): TemplateResult {
  let room = OPEN_ROWS;

  /** An array stands for its own keys, which spares making a million strings. */
  const keysOf = (value: object, place: string): readonly unknown[] =>
    Array.isArray(value) ? value : viewState.get(`${place} keys`, () => Object.keys(value));

  function rows(value: object, place: string): unknown {
    return pagedItems(viewState, place, keysOf(value, place), ROWS_PER_PAGE, (name, index) => {
      const key = Array.isArray(value) ? String(index) : (name as string);
      return row(key, (value as Record<string, unknown>)[key], `${place}/${index}`);
    });
  }

  function row(key: string | undefined, value: unknown, place: string): unknown {
    const shortKey = key && key.length > LONG_TEXT.characters ? `${key.slice(0, LONG_TEXT.characters)}…` : key;
    const name = key === undefined ? nothing : html`<span class="key">${shortKey}:</span>`;
    const leaf = (kind: string, text: unknown): unknown =>
      html`<div class="leaf">${name}<span class="value ${kind}">${text}</span></div>`;
    if (typeof value === 'string') {
      const isShort = value.length <= LONG_TEXT.characters && !value.includes('\n');
      return leaf('string', isShort ? `"${value}"` : pagedText(viewState, place, value, LONG_TEXT));
    }
    if (typeof value !== 'object' || value === null) return leaf('literal', String(value));
    const count = keysOf(value, place).length;
    if (!count) return leaf('', Array.isArray(value) ? '[]' : '{}');
    if (key === undefined) {
      room -= count;
      return rows(value, place);
    }
    const size = viewState.t(Array.isArray(value) ? 'resultItems' : 'resultKeys', { count });
    const fits = (): boolean => {
      if (count > room) return false;
      room -= count;
      return true;
    };
    return disclosure(viewState, place, html`${name}<span class="size">${size}</span>`, () => rows(value, place), fits);
  }

  return html`<div class="tree" part="json" dir="ltr">${row(undefined, data, root)}</div>`;
}

/** For `jsonTree`, `disclosure` and the pages inside them. */
export const treeStyles = css`
  summary {
    display: flex;
    gap: 0.3em;
    align-items: center;
    width: fit-content;
    min-height: 24px;
    border-radius: calc(var(--_radius) / 2);
    outline-offset: 0;
    list-style: none;
    cursor: pointer;
    &::-webkit-details-marker {
      display: none;
    }
  }
  .chevron {
    color: var(--_muted);
    transition: rotate var(--_duration);
    &:dir(rtl) {
      rotate: 180deg;
    }
  }
  [open] > summary > .chevron,
  [aria-expanded='true'] > .chevron {
    rotate: 90deg;
  }
  .tree {
    padding: 0.4em 0.6em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    font-family: var(--_mono);
    font-size: 0.9em;
    & .inside {
      margin-left: 0.55em;
      padding-left: 0.5em;
      border-left: 1px solid var(--_border);
    }
  }
  .inside > .tree {
    margin-top: 0.3em;
  }
  .leaf {
    display: flex;
    flex-wrap: wrap;
    gap: 0 0.6em;
    align-content: center;
    min-height: 24px;
    padding-left: 1.45em;
    line-height: 1.5;
  }
  .tree:not(:has(details)) .leaf {
    padding-left: 0.25em;
  }
  .value {
    flex: 1 8em;
    min-width: 0;
  }
  .value.string {
    color: var(--_success);
  }
  .value.literal {
    color: var(--_accent);
  }
  .size {
    margin-left: 0.3em;
    color: var(--_muted);
  }
  /* Forced colours leave a drawing's own colour alone. */
  @media (forced-colors: active) {
    svg {
      color: inherit !important;
    }
  }
  .pages,
  .page {
    display: block;
  }
  .page,
  .value:not(:has(.pages)) {
    white-space: pre-wrap;
    tab-size: 4;
  }
  .page {
    unicode-bidi: plaintext;
  }
  .pages,
  .items,
  .markdown {
    outline: 0;
  }
  .more {
    display: flex;
    flex-wrap: wrap;
    gap: 0.3em 0.8em;
    align-items: center;
    margin-block: 0.5em 0.2em;
    & > .button {
      min-height: max(24px, 2.1em);
      color: var(--_text);
    }
  }
`;
