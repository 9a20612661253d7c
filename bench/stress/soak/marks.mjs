// A user's id is their mark. It is in all that they send, and so in all that is said about them.

export const markOf = (number) => `mark${number}x`;

/** The marks in a text that are not `own`. */
export function foreignMarks(text, own) {
  return (text.match(/mark\d+x/g) ?? []).filter((mark) => mark !== own);
}
