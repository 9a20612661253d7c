// biome-ignore format: a table
const NAMED = new Map(Object.entries({
  amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0', copy: '©', reg: '®', trade: '™', deg: '°',
  ndash: '–', mdash: '—', hellip: '…', middot: '·', bull: '•', times: '×', plusmn: '±', larr: '←', rarr: '→',
  lsquo: '‘', rsquo: '’', ldquo: '“', rdquo: '”', laquo: '«', raquo: '»', euro: '€', pound: '£', le: '≤', ge: '≥',
}));

/** Numeric references and the usual named ones. HTML's whole table would outweigh the parser; the rest stay as written. */
export function decodeEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,7}|[xX][\da-fA-F]{1,6})|([a-z]{2,6}));/g, (written, number?: string, name = '') => {
    if (!number) return NAMED.get(name) ?? written;
    const code = Number(`0${number}`);
    const isSurrogate = code >= 0xd800 && code <= 0xdfff;
    return code > 0 && code <= 0x10ffff && !isSurrogate ? String.fromCodePoint(code) : '\ufffd';
  });
}
