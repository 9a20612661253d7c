import { createTool, type Tool } from '../../../core/create-tool.js';
import { describe, isBlocked, isDisabled } from '../dom/describe.js';
import { aliasesOf } from '../dom/names.js';
import { isSecret } from '../dom/privacy.js';
import { type PageNode, type Scan, scanPage } from '../dom/scan.js';

const MAX_LISTED = 5;
const SEARCH_WORD = /search|such|recherch|busca|cerca|zoek|pesquis|поиск|搜索|検索|검색/i;

function isInSearchRegion(pageNode: PageNode): boolean {
  for (let at = pageNode.parent; at; at = at.parent) {
    if (at.role === 'search' || SEARCH_WORD.test(at.element.getAttribute('action') ?? '')) return true;
  }
  return false;
}

function scoreOf(scan: Scan, pageNode: PageNode): number {
  const names = aliasesOf(scan, pageNode);
  const signs = [
    pageNode.role === 'searchbox' || pageNode.element.matches('[type=search]'),
    isInSearchRegion(pageNode),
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
    const usable = scan.all.filter(
      (pageNode) => pageNode.isControl && !isDisabled(pageNode) && !isBlocked(scan, pageNode),
    );
    const fields = usable.filter(
      ({ role, element }) => /^(searchbox|textbox|combobox)$/.test(role) && !isSecret(element),
    );
    const lines = (list: PageNode[]): string =>
      list
        .slice(0, MAX_LISTED)
        .map((pageNode) => `\n${describe(scan, pageNode)}`)
        .join('');
    const bars = fields
      .map((pageNode) => ({ pageNode, score: scoreOf(scan, pageNode) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ pageNode }) => pageNode);
    if (bars.length > 0)
      return `${bars.length > 1 ? 'Search fields, likeliest first' : 'The search field'}:${lines(bars)}`;
    const openers = usable.filter((pageNode) => aliasesOf(scan, pageNode).some((name) => SEARCH_WORD.test(name)));
    if (openers.length > 0)
      throw new Error(`No search field is visible. A click on this may open one:${lines(openers)}`);
    throw new Error(`No search field is visible.${fields.length > 0 ? ` Other fields:${lines(fields)}` : ''}`);
  },
});
