// Two versions of a tool, field by field.
import { html, nothing, type TemplateResult } from 'lit';
import { type ToolChange, WATCHED_FIELDS, type WatchedFields, watchedFieldsOf } from '../../../core/change-wire.js';
import type { ToolbayController } from '../../controllers/toolbay-controller.js';
import { ALERT, INFO, icon } from '../../theme/icons.js';
import { compareJson, compareWords, type Run } from './differences.js';
import { countInvisible, reveal } from './invisible.js';
import type { CHANGE_STRINGS } from './strings.js';

type Translate = ToolbayController<typeof CHANGE_STRINGS>['t'];
type Field = (typeof WATCHED_FIELDS)[number];

const LABELS = {
  title: 'diffTitle',
  description: 'diffDescription',
  inputSchema: 'diffInputSchema',
  outputSchema: 'diffOutputSchema',
  annotations: 'diffAnnotations',
} as const;

/** The unchanged lines that are shown on each side of a change. */
const CONTEXT_LINES = 3;
/** A longer run is one piece of text, which costs no elements. */
const MAX_ROWS = 500;

function mark(kind: Run<unknown>['kind'], content: unknown, t: Translate): unknown {
  if (kind === 'same') return content;
  return kind === 'added'
    ? html`<ins part="added"><span class="unseen">${t('diffAdded')} </span>${content}</ins>`
    : html`<del part="removed"><span class="unseen">${t('diffRemoved')} </span>${content}</del>`;
}

/** A space at either end stays outside the mark. */
function words({ kind, value }: Run<string>, t: Translate): unknown {
  const start = /^ \S/.test(value) ? ' ' : '';
  const end = /\S $/.test(value) ? ' ' : '';
  return [start, mark(kind, reveal(value.slice(start.length, value.length - end.length)), t), end];
}

function rows(lines: readonly string[]): unknown {
  return (lines.length > MAX_ROWS ? [lines.map((line) => line.trimStart()).join('\n')] : lines).map((line) => {
    const text = line.replace(/^ +/, '');
    return html`<span class="row"><span class="indent">${line.slice(0, -text.length)}</span><span>${reveal(text)}</span></span>`;
  });
}

function folded(lines: readonly string[], isFirst: boolean, isLast: boolean, t: Translate): unknown {
  const start = isFirst ? 0 : CONTEXT_LINES;
  const end = lines.length - (isLast ? 0 : CONTEXT_LINES);
  if (end - start <= CONTEXT_LINES) return rows(lines);
  return html`${rows(lines.slice(0, start))}
    <details>
      <summary>${t('diffFolded', { count: end - start })}</summary>
      ${rows(lines.slice(start, end))}
    </details>
    ${rows(lines.slice(end))}`;
}

/** Undefined when they are the same. With nothing `known`, the field is shown plain. */
function compareField(field: Field, known: WatchedFields | undefined, present: WatchedFields, t: Translate): unknown {
  if (field === 'title' || field === 'description') {
    const [before, after] = [known?.[field] ?? '', present[field] ?? ''];
    if (before === after) return undefined;
    const text = known ? compareWords(before, after).map((run) => words(run, t)) : reveal(after);
    return html`<p class="prose" dir="auto">${text}</p>`;
  }
  const runs = compareJson(known?.[field], present[field]);
  if (runs.every(({ kind }) => kind === 'same')) return undefined;
  const lines = runs.map(({ kind, value }, at) =>
    kind === 'same' ? folded(value, at === 0, at === runs.length - 1, t) : mark(known ? kind : 'same', rows(value), t),
  );
  return html`<div class="code" dir="ltr">${lines}</div>`;
}

function invisibleIn(version: WatchedFields = {}): number {
  const texts = Object.values(watchedFieldsOf({ ...version }));
  return countInvisible(texts.map((text) => (typeof text === 'string' ? text : JSON.stringify(text))).join('.'));
}

function note(path: string, tone: string, text: string): TemplateResult {
  return html`<p class="notice ${tone}" part="notice">${icon(path)}<span>${text}</span></p>`;
}

export function comparison({ change, known, present }: ToolChange, t: Translate): TemplateResult {
  const fields = WATCHED_FIELDS.flatMap((field) => {
    const shown = compareField(field, known, present, t);
    return shown ? html`<div part="field"><dt class="small">${t(LABELS[field])}</dt><dd>${shown}</dd></div>` : [];
  });
  return html`${invisibleIn(present) > invisibleIn(known) ? note(ALERT, 'danger', t('diffInvisible')) : nothing}
    ${change === 'changed' && !known ? note(INFO, '', t('diffNotKept')) : nothing}
    ${fields.length > 0 ? html`<dl>${fields}</dl>` : note(INFO, '', t('diffTooFine'))}`;
}
