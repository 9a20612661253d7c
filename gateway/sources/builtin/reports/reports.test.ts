import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../../../test/support/gateway.js';
import { readPdfPages, readPdfText } from '../../../../test/support/pdf-text.js';
import { writePdf } from './pdf/write-pdf.js';
import { TEMPLATES } from './templates.js';

const MATH_FONT = createRequire(import.meta.url).resolve('dejavu-fonts-ttf/ttf/DejaVuMathTeXGyre.ttf');

const write = (markdown, options) => writePdf({ markdown, pageSize: 'A4', fonts: [], ...options });
const textOf = async (markdown, options) => readPdfText((await write(markdown, options)).bytes);

test('in the workflow context a template becomes a PDF, and a refusal reaches the caller', async () => {
  const gateway = await startGateway({ builtins: ['reports'] });
  onTestFinished(gateway.close);
  const post = (name, args, query = '?context=workflow') =>
    fetch(`${gateway.url}/api/tools/${name}/call${query}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ arguments: args }),
    });
  const call = async (name, args) => (await post(name, args)).json();
  expect((await post('getReportTemplate', {}, '')).status).toBe(403);

  const { content } = await call('getReportTemplate', { type: 'status' });
  expect(content[0].text).toBe(TEMPLATES.status);
  const made = await call('generatePDF', { markdown: content[0].text.replace('[Project]', 'Мост/β') });
  const bytes = Buffer.from(made.content[1].resource.blob, 'base64');
  expect(made.content[1].resource.mimeType).toBe('application/pdf');
  expect(made.structuredContent).toEqual({
    fileName: 'мост-β-status.pdf',
    pages: 1,
    bytes: bytes.length,
    imagesLeftOut: 0,
  });
  expect(readPdfText(bytes)).toMatch(/^Мост\/β: status\n.*Risks and decisions needed/s);
  expect(await call('generatePDF', { markdown: '検' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('検 (U+691C)') }],
  });
});

test('every kind of block is printed as its text, however the file was saved', async () => {
  const markdown = `# Title\n\nSome **bold**, *slanted* and \`a &amp; b\` &copy; \\* <b>tag</b><br>next <!-- no -->
[link](https://docs.example/a) [bad](javascript:alert(1)) ![A chart](https://images.example/a.png)

3. three
   - inner
4. four

- [x] done

> quoted

\`\`\`js
if (a)
\treturn;
\`\`\`

| A | B |
|---|--:|
| Tiếng Việt | Ελληνικά |
`;
  const pdf = await write(markdown);
  const lines = readPdfText(pdf.bytes).split('\n');
  expect(lines).toEqual([
    ...['Title', 'Some bold, slanted and a &amp; b © * <b>tag</b>', 'next  link bad [Image: A chart]'],
    ...['3.three', '◦inner', '4.four', '☑done', 'quoted', 'if (a)', '    return;', 'AB', 'Tiếng ViệtΕλληνικά', '1 / 1'],
  ]);
  expect(pdf.imagesLeftOut).toBe(1);
  expect(
    Buffer.from(pdf.bytes)
      .toString('latin1')
      .match(/\/URI \(.*\)/g),
  ).toEqual(['/URI (https://docs.example/a)']);
  expect(await textOf(`\ufeff${markdown.replaceAll('\n', '\r\n').normalize('NFD')}`)).toBe(lines.join('\n'));
});

test.each([
  ['A.[^1] B.[^2]\n\n[^1]: https://a.example/\n[^2]: Ibid.', 'A.[^1] B.[^2]\n[^1]: https://a.example/\n[^2]: Ibid.'],
  ['[named][1]\n\n[1]: https://a.example/', 'named'],
  ['5~10 or 20~30, ~~old~~', '5~10 or 20~30, old'],
  ['&copyright; &notes; &not; &semi;', '&copyright; &notes; ¬ ;'],
  ['a | b\n-|-\n`x\\|y` | z | |', 'ab\nx|yz'],
])('nothing of %j is lost or changed', async (markdown, text) => expect(await textOf(markdown)).toBe(`${text}\n1 / 1`));

test('a title is printed unless the Markdown has its own', async () => {
  expect(await textOf('Body', { title: '*Given*' })).toBe('*Given*\nBody\n1 / 1');
  expect(await textOf('# Own', { title: 'Given' })).toBe('Own\n1 / 1');
});

test('characters that cannot be printed are named, and the operator’s fonts add to those that can', async () => {
  await expect(write('| a |\n|-|\n| 日本日 |\n\n`שלום` \u0007')).rejects.toThrow(
    /No font has 日 \(U\+65E5\), 本 \(U\+672C\), U\+0007\..*Right-to-left text is not supported: ש \(U\+05E9\)/,
  );
  await expect(write('a 𝔄')).rejects.toThrow('U+1D504');
  expect(await textOf('a 𝔄 ✔\ufe0f', { fonts: [MATH_FONT] })).toContain('a 𝔄 ✔');
  await expect(write('𝔄', { fonts: [`${MATH_FONT}.gone`] })).rejects.toThrow(/reports\.fonts\[0\].*ENOENT/);
});

test('a long table goes on over pages, under its header', async () => {
  const rows = Array.from({ length: 70 }, (_, index) => `row ${index}`);
  const pages = readPdfPages((await write(`| Head |\n|-|\n${rows.map((row) => `| ${row} |\n`).join('')}`)).bytes);
  expect(pages.map((lines) => [lines[0].text, lines.at(-1).text])).toEqual([1, 2, 3].map((n) => ['Head', `${n} / 3`]));
  expect(pages.flatMap((lines) => lines.slice(1, -1).map(({ text }) => text))).toEqual(rows);
});

test('wrapping loses no letter, and stays between the margins', async () => {
  const word = fc.string({ unit: fc.constantFrom(...'Wiж9é'), minLength: 1, maxLength: 200, size: 'max' });
  const words = fc.sample(word, { seed: 3, numRuns: 120 });
  const marked = words.map((text, index) => [text, `**${text}**`, `\`${text}\``][index % 3]);
  const lines = readPdfPages((await write(`> - ${marked.join(' ')}`)).bytes).flatMap((page) => page.slice(0, -1));
  expect(lines.map(({ text }) => text.replace(/[ ◦]/g, '')).join('')).toBe(words.join(''));
  expect(lines.filter(({ y, text }) => y < 60 || y > 782 || text.length > 100)).toEqual([]);
});

test('a table of words too wide for the page loses no letter, and stays between the margins', async () => {
  const row = `${`| ${'W'.repeat(40)} `.repeat(12)}|`;
  const lines = (await textOf(`${row}\n${'|-'.repeat(12)}|\n${row}`)).split('\n').slice(0, -1);
  expect(lines.join('')).toBe('W'.repeat(2 * 12 * 40));
  // A W is 8.9 points wide or more, and the margins are 475 apart.
  expect(lines.filter((line) => line.length * 8.9 > 475)).toEqual([]);
});

test('a row with more cells than its header is refused', () =>
  expect(write('| a | b |\n|-|-|\n| `x|y` | z |')).rejects.toThrow('more cells than its header'));
