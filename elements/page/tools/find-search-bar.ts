import { createTool, type Tool } from '../../../core/create-tool.js';
import { describe, isBlocked, isDisabled } from '../dom/describe.js';
import { isSecret } from '../dom/fence.js';
import { aliasesOf } from '../dom/names.js';
import { type Scan, type Seen, scanPage } from '../dom/scan.js';

const MAX_LISTED = 5;
const SEARCH_WORD = /search|such|recherch|busca|cerca|zoek|pesquis|поиск|搜索|検索|검색/i;

function isInSearchRegion(seen: Seen): boolean {
  for (let at = seen.parent; at; at = at.parent) {
    if (at.role === 'search' || SEARCH_WORD.test(at.element.getAttribute('action') ?? '')) return true;
  }
  return false;
}

function scoreOf(scan: Scan, seen: Seen): number {
  const names = aliasesOf(scan, seen);
  const signs = [
    seen.role === 'searchbox' || seen.element.matches('[type=search]'),
    isInSearchRegion(seen),
    names.some((name) => SEARCH_WORD.test(name)),
    names.some((name) => /^(q|s|query|keywords?)$|^(find|filter)\b/i.test(name)),
  ];
  return signs.filter(Boolean).length;
}

export const findSearchBar: Tool = /* @__PURE__ */ createTool({
  name: 'findSearchBar',
  title: 'Find the search bar',
  description: "Finds the page's search field and gives its ref. It types nothing.",
  category: 'Page Interaction',
  annotations: { readOnlyHint: true, openWorldHint: false },
  handler() {
    const scan = scanPage();
    const usable = scan.all.filter((seen) => seen.isControl && !isDisabled(seen) && !isBlocked(scan, seen));
    const fields = usable.filter(
      ({ role, element }) => /^(searchbox|textbox|combobox)$/.test(role) && !isSecret(element),
    );
    const lines = (list: Seen[]): string =>
      list
        .slice(0, MAX_LISTED)
        .map((seen) => `\n${describe(scan, seen)}`)
        .join('');
    const bars = fields
      .map((seen) => ({ seen, score: scoreOf(scan, seen) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ seen }) => seen);
    if (bars.length > 0)
      return `${bars.length > 1 ? 'Search fields, likeliest first' : 'The search field'}:${lines(bars)}`;
    const openers = usable.filter((seen) => aliasesOf(scan, seen).some((name) => SEARCH_WORD.test(name)));
    if (openers.length > 0)
      throw new Error(`No search field is visible. A click on this may open one:${lines(openers)}`);
    throw new Error(`No search field is visible.${fields.length > 0 ? ` Other fields:${lines(fields)}` : ''}`);
  },
});
