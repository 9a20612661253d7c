import type { CatalogTool } from './wire.js';

/** Letters whose stroke Unicode does not split off, and the sigma that ends a word. */
const PLAIN: Readonly<Record<string, string>> = { ł: 'l', ø: 'o', đ: 'd', ħ: 'h', ς: 'σ' };

/** Drops case and accents. */
export function foldText(text: string): string {
  // By way of capitals, so that ß is ss and ı is i.
  const lower = text.normalize('NFKD').toLowerCase().toUpperCase().toLowerCase();
  return lower.replace(/[\p{M}łøđħς]/gu, (letter) => PLAIN[letter] ?? '');
}

/** The folded words of a text, with camelCase, snake_case and kebab-case taken apart. */
export function splitWords(text: string): string[] {
  return foldText(text.replace(/(?<=\p{Ll})\p{Lu}|\p{Lu}\p{Ll}{2}/gu, ' $&')).match(/[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * The text that a search looks through. Fold it once per tool, not once per keystroke.
 * It has the name in each style, so that `createIssue` finds `create_issue`, and the other way round.
 */
export function searchableText(tool: Pick<CatalogTool, 'name' | 'originalName' | 'title' | 'description'>): string {
  const words = splitWords(tool.originalName);
  const styles = ['', '_', '-'].map((joint) => words.join(joint));
  return foldText([tool.name, tool.originalName, ...styles, tool.title, tool.description].join('\n'));
}

/** A tool matches when its searchable text holds every word of the query, in any order. */
export function createMatcher(query: string): (searchable: string) => boolean {
  const words = foldText(query).split(/\s+/).filter(Boolean);
  return (searchable) => words.every((word) => searchable.includes(word));
}
