import { html, nothing, type TemplateResult } from 'lit';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { safeLink } from '../../markdown/safe-link.js';
import { icon } from '../../theme/icons.js';
import { base64Size, decodeBase64, download, fileNameOf, formatSize } from './files.js';
import { disclosure, jsonTree } from './json-tree.js';
import { pagedMarkdown, pagedText } from './paging.js';
import { formOfText, type TextFormat } from './text-form.js';
import type { ResultViewState } from './view-state.js';

/** Larger images and sounds are offered for download only. */
const MAX_MEDIA_BYTES = 10_000_000;
/** Longer text can be downloaded too. */
const LONG_TEXT = 4000;
const MAX_CAPTION = 500;
const COPIED_MS = 2000;

const COPY = 'M5.5 5.5h8v8h-8zm-3 5v-8h8';
const TICK = 'm3 8.5 3.5 3.5L13 4.5';
const CODE = 'm5.5 4.5-3.5 3.5 3.5 3.5m5-7L14 8l-3.5 3.5';
const DOWNLOAD = 'M8 2.5v8m-3.5-3L8 11l3.5-3.5M3 13.5h10';
const FILE = 'M3.5 1.5H9L12.5 5v9.5h-9zM9 1.5V5h3.5';
const LINK = 'M12.5 9v4.5h-10v-10H7m3-1h3.5V6m0-3.5L7.5 8.5';

export interface BlockView {
  viewState: ResultViewState;
  place: string;
  format: TextFormat;
  lang: string;
  /** Set when much text comes before it. Its Markdown is then rendered only on request. */
  startsAsSource?: boolean;
}

function caption(value: unknown): string {
  if (typeof value !== 'string') return '';
  return value.length > MAX_CAPTION ? `${value.slice(0, MAX_CAPTION)}…` : value;
}

function action(label: string, path: string, act: () => void, pressed?: boolean): TemplateResult {
  return html`<button class="icon-button" part="action" aria-label=${label} title=${label} aria-pressed=${pressed ?? nothing} @click=${act}>${icon(path)}</button>`;
}

/** Buttons beside what they act on. `text` is called only when one is pressed. */
function withActions(
  { viewState, place }: BlockView,
  body: unknown,
  text: () => string,
  more?: unknown,
): TemplateResult {
  const copied = viewState.get<boolean | undefined>(`${place} copied`, () => undefined);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text());
      viewState.set(`${place} copied`, true);
      setTimeout(() => viewState.set(`${place} copied`, undefined), COPIED_MS);
    } catch {
      viewState.set(`${place} copied`, false);
    }
  };
  const announcement = copied === undefined ? '' : viewState.t(copied ? 'resultCopied' : 'resultNotCopied');
  return html`<div class="with-actions">
    <div class="body">${body}<p class=${copied === false ? 'small warning' : 'unseen'} role="status">${announcement}</p></div>
    <div class="actions">${action(viewState.t('resultCopy'), copied ? TICK : COPY, copy)}${more}</div>
  </div>`;
}

export function dataBlock(view: BlockView, data: unknown): TemplateResult {
  return withActions(view, jsonTree(view.viewState, view.place, data), () => JSON.stringify(data, null, 2));
}

function textBlock(view: BlockView, text: string, mimeType = '', uri = ''): TemplateResult {
  const { viewState, place, format } = view;
  const form = viewState.get(`${place} form`, () => formOfText(text, format, mimeType));
  const asSource = viewState.get(`${place} source`, () => form.kind === 'markdown' && !!view.startsAsSource);
  let body: unknown;
  if (form.kind === 'json' && !asSource) body = jsonTree(viewState, place, form.data);
  else if (form.kind === 'markdown' && !asSource) body = pagedMarkdown(viewState, place, text);
  if (!body) {
    // Text of several lines is often aligned by its spaces.
    const isCode = asSource || text.slice(0, LONG_TEXT).trim().includes('\n');
    body = html`<div class="text ${isCode ? 'code' : ''}" part="text">${pagedText(viewState, place, text)}</div>`;
  }
  const toggle = (): void => viewState.set(`${place} source`, !asSource);
  const save = (): void => download(fileNameOf(uri, mimeType || 'text/plain'), text);
  return withActions(view, body, () => text, [
    form.kind === 'plain' ? nothing : action(viewState.t('resultSource'), CODE, toggle, asSource),
    text.length > LONG_TEXT ? action(viewState.t('resultDownload'), DOWNLOAD, save) : nothing,
  ]);
}

function card(path: string, name: unknown, facts: string[], button: unknown, body: unknown): TemplateResult {
  const known = facts.filter(Boolean).map((fact, index) => html`${index ? ' · ' : ''}<bdi>${fact}</bdi>`);
  return html`<div class="card" part="resource">
    <div class="heading">
      ${icon(path)}
      <div class="about"><bdi class="name">${name}</bdi><p class="small">${known}</p></div>
      ${button}
    </div>
    ${body === nothing ? nothing : html`<div class="content">${body}</div>`}
  </div>`;
}

function binaryBlock({ viewState, place, lang }: BlockView, data: string, mimeType: string, uri = ''): TemplateResult {
  const { t } = viewState;
  const kind = /^(image|audio)\/[\w.+-]+(?:; ?[\w-]+=[\w.-]+)*$/i.exec(mimeType)?.[1]?.toLowerCase();
  const size = base64Size(data);
  const file = fileNameOf(uri, mimeType);
  const name = uri ? file : t(kind === 'image' ? 'resultImage' : kind ? 'resultAudio' : 'resultFile');
  const error = viewState.get(`${place} error`, (): 'resultNotShown' | 'resultDamaged' | undefined =>
    kind && size > MAX_MEDIA_BYTES ? 'resultNotShown' : undefined,
  );
  const fail = (): void => viewState.set(`${place} error`, 'resultNotShown');
  const save = (): void => {
    try {
      download(file, decodeBase64(data));
    } catch {
      viewState.set(`${place} error`, 'resultDamaged');
    }
  };
  const source = (): string => viewState.get(`${place} url`, () => `data:${mimeType};base64,${data}`);
  let body: unknown = nothing;
  if (error) body = html`<p class="small" role="status">${t(error)}</p>`;
  else if (kind === 'image')
    body = html`<img part="image" alt=${name} decoding="async" src=${source()} @error=${fail} />`;
  else if (kind) body = html`<audio part="audio" controls aria-label=${name} src=${source()} @error=${fail}></audio>`;
  const button = action(t('resultDownloadLabel', { name: file }), DOWNLOAD, save);
  return card(FILE, name, [mimeType, formatSize(size, lang), caption(uri)], button, body);
}

function linkBlock({ lang }: BlockView, link: JsonObject, uri: string): TemplateResult {
  const name = caption(link.title) || caption(link.name) || caption(uri);
  const size = typeof link.size === 'number' && link.size >= 0 ? formatSize(link.size, lang) : '';
  const about = caption(link.description);
  const body = about ? html`<p dir="auto">${about}</p>` : nothing;
  return card(LINK, safeLink(uri, name), [caption(link.mimeType), size, caption(uri)], nothing, body);
}

export function textLengthOf(block: unknown): number {
  const { text } = isJsonObject(block) ? (isJsonObject(block.resource) ? block.resource : block) : { text: '' };
  return typeof text === 'string' ? text.length : 0;
}

/** One content block. One of an unknown kind, or a malformed one, is shown as its JSON. */
export function renderBlock(view: BlockView, block: unknown): TemplateResult {
  const fields = isJsonObject(block) ? block : {};
  const { type, text, data, resource } = fields;
  if (type === 'text' && typeof text === 'string') return textBlock(view, text);
  if ((type === 'image' || type === 'audio') && typeof data === 'string') {
    return binaryBlock(view, data, caption(fields.mimeType));
  }
  if (type === 'resource_link' && typeof fields.uri === 'string') return linkBlock(view, fields, fields.uri);
  if (type === 'resource' && isJsonObject(resource)) {
    const uri = caption(resource.uri);
    const mimeType = caption(resource.mimeType);
    if (typeof resource.blob === 'string') return binaryBlock(view, resource.blob, mimeType, uri);
    if (typeof resource.text === 'string') {
      const body = textBlock(view, resource.text, mimeType, uri);
      return card(FILE, fileNameOf(uri, mimeType), [mimeType, uri], nothing, body);
    }
  }
  const summary = html`<span class="small">${view.viewState.t('resultUnknown')}</span>`;
  return disclosure(view.viewState, `${view.place} unknown`, summary, () => dataBlock(view, block));
}
