import type { CatalogTool } from './wire.js';

/** Letters whose stroke Unicode does not split off, and the sigma that ends a word. */
const PLAIN: Readonly<Record<string, string>> = { ł: 'l', ø: 'o', đ: 'd', ħ: 'h', ς: 'σ' };

/** Drops case and accents. */
export function foldText(text: string): string {
  // By way of capitals, so that ß is ss and ı is i.
  const lower = text.normalize('NFKD').toLowerCase().toUpperCase().toLowerCase();
  return lower.replace(/[\p{M}łøđħς]/gu, (letter) => PLAIN[letter] ?? '');
}

/** The text that a search looks through. Fold it once per tool, not once per keystroke. */
export function searchableText(tool: Pick<CatalogTool, 'name' | 'originalName' | 'title' | 'description'>): string {
  return foldText(`${tool.name}\n${tool.originalName}\n${tool.title ?? ''}\n${tool.description}`);
}

/** A tool matches when its searchable text holds every word of the query, in any order. */
export function createMatcher(query: string): (searchable: string) => boolean {
  const words = foldText(query).split(/\s+/).filter(Boolean);
  return (searchable) => words.every((word) => searchable.includes(word));
}
