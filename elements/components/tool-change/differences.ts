import { type ChangeObject, diffArrays, diffWordsWithSpace } from 'diff';
import { canonicalJson } from '../../../core/canonical-json.js';

/** Past either, the whole of the old text is shown as removed and the whole of the new one as added. */
const DIFF_LIMITS = { maxEditLength: 2000, timeout: 500 };

export interface Run<Value> {
  readonly kind: 'same' | 'removed' | 'added';
  readonly value: Value;
}

function toRuns<Value>(changes: ChangeObject<Value>[] | undefined, before: Value, after: Value): Run<Value>[] {
  if (changes)
    return changes.map(({ added, removed, value }) => ({
      kind: added ? 'added' : removed ? 'removed' : 'same',
      value,
    }));
  return [
    { kind: 'removed', value: before },
    { kind: 'added', value: after },
  ];
}

/** A reworded phrase is one removal and one addition, although its spaces stayed. */
export function compareWords(before: string, after: string): Run<string>[] {
  const runs = toRuns(diffWordsWithSpace(before, after, DIFF_LIMITS), before, after);
  const joined: Run<string>[] = [];
  let removed = '';
  let added = '';
  function close(same: string): void {
    joined.push({ kind: 'removed', value: removed }, { kind: 'added', value: added }, { kind: 'same', value: same });
    removed = added = '';
  }
  for (const [at, { kind, value }] of runs.entries()) {
    const isGap = value === ' ' && removed !== '' && added !== '' && at < runs.length - 1;
    if (kind === 'same' && !isGap) close(value);
    else {
      if (kind !== 'added') removed += value;
      if (kind !== 'removed') added += value;
    }
  }
  close('');
  return joined.filter(({ value }) => value !== '');
}

/** Without commas, or a member that is added would mark the line before it too. */
function linesOf(json: unknown): string[] {
  return json === undefined ? [] : canonicalJson(json, '  ').split(/,?\n/);
}

export function compareJson(before: unknown, after: unknown): Run<string[]>[] {
  const [old, present] = [linesOf(before), linesOf(after)];
  return toRuns(diffArrays(old, present, DIFF_LIMITS), old, present).filter(({ value }) => value.length > 0);
}
