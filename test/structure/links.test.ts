import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Marked } from 'marked';
import { expect, test } from 'vitest';

function tokensOf(page: string) {
  const marked = new Marked();
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), (token) => void found.push(token));
  return found;
}

const pages = [
  'README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];
const tokens = new Map(pages.map((page) => [page, tokensOf(page)]));
const anchorOf = ({ text }) =>
  text
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

const links = pages.flatMap((page) =>
  tokens
    .get(page)
    .map(({ type, href, text }) => href ?? (type === 'html' ? /src="([^"]+)"/.exec(text)?.[1] : undefined))
    .filter((href) => href && !/^\w+:/.test(href))
    .map((href) => {
      const [path, anchor] = href.split('#');
      return { page, file: path ? join(dirname(page), path) : page, anchor };
    }),
);

test('every link in the docs leads to a file, and to a heading that it has', () => {
  const hasHeading = (file, anchor) =>
    tokens.get(file)?.some((token) => token.type === 'heading' && anchorOf(token) === anchor);
  expect(links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !hasHeading(file, anchor)))).toEqual([]);
});

test('the README leads to every page, and every image is shown', () => {
  const fromReadme = links.filter(({ page }) => page === 'README.md').map(({ file }) => file);
  expect(pages.slice(1).filter((page) => !fromReadme.includes(page))).toEqual([]);
  const images = readdirSync('docs/images').map((name) => join('docs/images', name));
  expect(images.filter((image) => !links.some(({ file }) => file === image))).toEqual([]);
});
