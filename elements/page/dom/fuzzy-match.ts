import { collapseSpaces } from './text.js';

/** Without case, accents, or the marks that decorate a label ("Email: *"). */
export function fold(text: string): string {
  const plain = collapseSpaces(
    text
      .normalize('NFKD')
      .replace(/[\u0300-\u036f]/g, '')
      .replace(/[‘’]/g, "'"),
  ).toLowerCase();
  let end = plain.length;
  while (end > 0 && ' :*.'.includes(plain.charAt(end - 1))) end--;
  return plain.slice(0, end) || plain;
}

/** "cart" is in "Add to cart", but "art" is not. Scripts that are written without spaces match anywhere. */
export function hasWords(text: string, words: string): boolean {
  const joins = (at: number): boolean =>
    at > 0 && /^[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\d]{2}$/u.test(text.slice(at - 1, at + 1));
  for (let at = text.indexOf(words); words && at >= 0; at = text.indexOf(words, at + 1)) {
    if (!joins(at) && !joins(at + words.length)) return true;
  }
  return false;
}

function pairsOf(text: string): Set<string> {
  const padded = ` ${text} `;
  return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
}

/** The items most like `wanted`, by the letter pairs that they share (Dice's coefficient). */
export function nearest<Item>(
  items: readonly Item[],
  wanted: string,
  textsOf: (item: Item) => string[],
  count: number,
): Item[] {
  const pairs = pairsOf(fold(wanted));
  function similarity(text: string): number {
    const others = pairsOf(fold(text));
    return [...others].filter((pair) => pairs.has(pair)).length / (pairs.size + others.size);
  }
  return items
    .map((item) => ({ item, score: Math.max(0, ...textsOf(item).map(similarity)) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ item }) => item);
}
