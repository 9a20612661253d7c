import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPage } from './read-page.js';

const read = (body, options) =>
  readPage({
    url: 'https://a.example/b/',
    mediaType: 'text/html',
    body: Buffer.from(body),
    offset: 0,
    maxLength: 9999,
    ...options,
  });
const latin1 = (text) => Buffer.from(text, 'latin1');

test('a page is its content, with the marks that give it shape', () => {
  const page = read(`<title> Ferns &amp; moss </title><style>p {}</style><header>Site</header><nav>Menu</nav>
    <main><header><a href="top"><h1>Ferns</h1></a></header><script>run()</script>
    <p>They <b>spr</b>ead by <a href="../spores?a=1&amp;b">spores</a>,
    10<sup>6</sup> at a time.<a href="/empty"></a><span hidden>No</span><i style="display: none">No</i>
    <ol start=2><li><p>Two</p><ul><li>Inner</ul><li></li><li>Four<br>more</ol>
    <table><tr><th>Name<th>Height<tr><td><p>Royal</p><td>2 m</table>
    <pre>if (a)\n  b &lt; c</pre><img alt="A frond" src="x.png"></main><footer>Legal</footer>`);
  expect(page.title).toBe('Ferns & moss');
  expect(page.text.split('\n\n')).toEqual([
    '# [Ferns](https://a.example/b/top)',
    'They spread by [spores](https://a.example/spores?a=1&b), 10^6 at a time.',
    '2. Two',
    '  - Inner\n4. Four\nmore',
    '| Name | Height\n| Royal | 2 m',
    '```\nif (a)\n  b < c\n```',
    '[Image: A frond]',
  ]);
});

test.each([
  ['<header>Site</header><p>Body</p><aside>Ads</aside>', 'Body'],
  ['<p>Promo</p><article><header>Head</header>The long story</article>', 'Head\nThe long story'],
  ['<p>The real content of the page</p><article>Teaser</article>', 'The real content of the page\n\nTeaser'],
  ['<body style="display:none"><main></main><form>All in a form</form>', 'All in a form'],
])('without a main element that has text, %s is read', (html, text) => expect(read(html).text).toBe(text));

test.each([
  ['<h3><button>Is it free?</button></h3>Yes.<button>Buy</button>', '### Is it free?\n\nYes.'],
  ['<pre><div><div>a</div></div><div>b\n</div><div>c</div><button>Copy</button></pre>', '```\na\nb\nc\n```'],
  ['<del>£20</del> <s>£15 </s>£10<s></s>', '~~£20~~ ~~£15~~ £10'],
])('%j keeps its meaning', (html, text) => expect(read(html).text).toBe(text));

test.each([
  ['the header', latin1('\x93\xfa\x96\x7b'), 'Shift_JIS', '日本'],
  ['the header before the page', latin1('<meta charset=utf-8>\xcc\xe8\xf0'), 'windows-1251', 'Мир'],
  ['a meta element', latin1('<!-- <meta charset=big5> --><meta charset="gbk">\xd6\xd0'), undefined, '中'],
  ['http-equiv', latin1('<meta http-equiv=content-type content="text/html; charset=koi8-r">\xcd'), 'none', 'м'],
  ['a byte order mark before the header', Buffer.from('\ufeffé€', 'utf16le'), 'iso-8859-1', 'é€'],
  ['a UTF-8 mark', '\ufeffé', 'iso-8859-1', 'é'],
  ['Latin-1, which means Windows-1252', latin1('\x93\x80\x94'), 'iso-8859-1', '“€”'],
  ['a guess of UTF-8', 'é€', undefined, 'é€'],
  ['a guess of Windows-1252', latin1('caf\xe9 \x80'), undefined, 'café €'],
  ['a late meta element', latin1(`<script>${' '.repeat(2000)}</script><meta charset=gbk>\xd6\xd0`), undefined, '中'],
])('the character set is taken from %s', (_, body, charset, text) => expect(read(body, { charset }).text).toBe(text));

test.each(['application/rss+xml', 'application/xhtml+xml'])('%s may declare its character set as XML', (mediaType) => {
  const body = latin1('<?xml version="1.0" encoding="windows-1251"?><p>\xcc\xe8\xf0</p>');
  expect(read(body, { mediaType }).text).toContain('Мир');
});

test.each([
  ['may need JavaScript', '<div id=app></div><script>run()</script>'],
  ['nested more than 1000', '<div>'.repeat(100_000)],
  ['ebcdic, is not supported', latin1('\xc1\xc2'), { charset: 'ebcdic' }],
  ['not text', 'PK\0\0', { mediaType: '' }],
  ['past its end', 'short', { offset: 5 }],
])('what cannot be read says "%s"', (cause, body, options) => expect(() => read(body, options)).toThrow(cause));

test('reading on from each nextOffset gives the whole text, in whole characters', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '<', '😀', 'é'), minLength: 1, maxLength: 40 });
  const property = fc.property(texts, fc.integer({ min: 2, max: 9 }), (text, maxLength) => {
    const parts = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = read(text, { mediaType: 'text/plain', offset, maxLength });
      parts.push(page.text.toWellFormed());
      offset = page.nextOffset;
    }
    expect(parts.join('')).toBe(text);
  });
  fc.assert(property, { seed: 5 });
});
