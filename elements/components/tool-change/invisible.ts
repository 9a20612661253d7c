import { html } from 'lit';

/** Characters that draw nothing, or pass for a space. One selector after an emoji is how emoji are written. */
const BLANK = String.raw`(?![\n\t ]|\r\n|(?<=\p{Extended_Pictographic})\ufe0f)[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;
/** So much white space pushes what follows it out of sight. */
const PADDING = String.raw`[\n\r\t ]{24,}`;
const HIDDEN = new RegExp(`((?:${BLANK})+|${PADDING})`, 'gu');
/** Unicode's tag characters are an unseen copy of ASCII, in which whole sentences can be written. */
const FIRST_TAG = 0xe0000;
const TAGS = /([\u{e0020}-\u{e007e}]+)/u;
const MAX_NAMED = 4;
/** Past this, the names go into the text itself, which costs no elements. */
const MAX_BOXES = 200;

function nameCodePoints(run: string): string {
  const characters = [...run];
  const names = [...new Set(characters)]
    .slice(0, MAX_NAMED)
    .map((character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`);
  return names.join(' ') + (characters.length > names.length ? ` ×${characters.length}` : '');
}

function decodeTags(tags: string): string {
  return [...tags].map((tag) => String.fromCodePoint((tag.codePointAt(0) as number) - FIRST_TAG)).join('');
}

function explain(run: string): string {
  return run
    .split(TAGS)
    .flatMap((piece, at) => (piece ? [at % 2 ? decodeTags(piece) : nameCodePoints(piece)] : []))
    .join(' ');
}

export function countInvisible(text: string): number {
  return (text.match(HIDDEN) ?? []).join('').length;
}

/** The text, with a box in place of each run of characters that a reader would not see. */
export function reveal(text: string): unknown {
  const pieces = text.split(HIDDEN);
  if (pieces.length > 2 * MAX_BOXES) return text.replace(HIDDEN, (run) => `⟦${explain(run)}⟧`);
  return pieces.map((piece, at) =>
    at % 2 ? html`<span class="invisible" part="invisible" dir="ltr">${explain(piece)}</span>` : piece,
  );
}
