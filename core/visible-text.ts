/**
 * What draws nothing, passes for a plain space, or moves other text: controls, bidi and other format characters,
 * variation selectors and tags (which can carry a whole hidden message), fillers, and lone or unassigned code points.
 */
export const UNSEEN = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Writes each such character as its JSON escape. JSON on one line stays JSON, with the same value. */
export function escapeUnseen(text: string): string {
  return text.replace(UNSEEN, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}
