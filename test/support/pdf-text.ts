// Reads the text of a PDF with embedded fonts as a viewer does: from each page's glyphs, through their font's ToUnicode map.
import { inflateSync } from 'node:zlib';

/** For each page, its lines as `{ text, x, y }`, in points from the bottom left. */
export function readPdfPages(bytes) {
  const file = Buffer.from(bytes).toString('latin1');
  if (!file.startsWith('%PDF-') || !file.trimEnd().endsWith('%%EOF')) throw new Error('Not a PDF.');
  const objectAt = (id) => file.slice(file.indexOf(`\n${id} 0 obj\n`));
  const follow = (object, key) => objectAt(new RegExp(`/${key} (\\d+) 0 R`).exec(object)[1]);
  const streamOf = (object) => {
    const start = object.indexOf('stream\n') + 7;
    const packed = object.slice(start, start + Number(/\/Length (\d+)/.exec(object)[1]));
    return inflateSync(Buffer.from(packed, 'latin1')).toString('latin1');
  };
  const lettersOf = (font) =>
    [...streamOf(follow(font, 'ToUnicode')).matchAll(/\[(.*?)\]/g)]
      .flatMap(([, range]) => range.match(/<.*?>/g))
      .map((hex) => Buffer.from(hex.replace(/\W/g, ''), 'hex').swap16().toString('utf16le'));

  return [.../\/Kids \[(.*?)\]/.exec(file)[1].matchAll(/(\d+) 0 R/g)].map(([, id]) => {
    const page = objectAt(id);
    const fonts = {};
    const lines = [];
    const drawn = streamOf(follow(page, 'Contents')).matchAll(/BT\n1 0 0 1 (\S+) (\S+) Tm\n\/(\w+) (.*?)\nET/gs);
    for (const [, x, y, font, commands] of drawn) {
      fonts[font] ??= lettersOf(follow(follow(page, 'Resources'), font));
      const glyphs = [...commands.matchAll(/<(\w+)>/g)].flatMap(([, hex]) => hex.match(/.{4}/g));
      const text = glyphs.map((glyph) => fonts[font][Number.parseInt(glyph, 16)]).join('');
      if (lines.at(-1)?.y === Number(y)) lines.at(-1).text += text;
      else lines.push({ text, x: Number(x), y: Number(y) });
    }
    return lines;
  });
}

export function readPdfText(bytes) {
  return readPdfPages(bytes)
    .flat()
    .map(({ text }) => text)
    .join('\n');
}
