// biome-ignore lint/suspicious/noExplicitAny: tests reach freely into whatever came over the wire
export type Message = Record<string, any>;

/** Stands for a number that a double cannot hold. On the wire it is a bare number with exactly these digits. */
export const exact = (digits: string): string => `#${digits}#`;

export const encode = (value: unknown): string => JSON.stringify(value).replace(/"#(-?\d[\d.e+-]*)#"/g, '$1');

const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]{15,}/g;

export function decode(text: string): Message {
  return JSON.parse(text.replace(STRING_OR_LONG_NUMBER, (token) => (token[0] === '"' ? token : `"${exact(token)}"`)));
}
