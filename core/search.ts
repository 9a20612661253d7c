import type { CatalogTool } from './wire.js';

/** Drops case and accents. */
export function foldText(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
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
