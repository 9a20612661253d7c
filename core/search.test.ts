import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMatcher, searchableText, splitWords } from './search.js';
import { holds } from './test-support/holds.js';

const tool = { name: 'docs__get_1a2b', originalName: 'get.page', title: 'Fetch', description: 'Reads a (draft) page' };
const finds = (query, description = tool.description) => createMatcher(query)(searchableText({ ...tool, description }));

test.each(['docs__', 'get.page', 'fetch', '(draft)', 'page reads', '', '  '])('%j finds the tool', (query) => {
  expect(finds(query)).toBe(true);
});

test.each(['page missing', '.*', 'pagefetch'])('%j does not', (query) => {
  expect(finds(query)).toBe(false);
});

test.each([
  ['getHTMLPage', 'get html page'],
  ['list_pull-requests', 'list pull requests'],
  ['fetchURLs', 'fetch urls'],
  ['ÜberSicht v2', 'uber sicht v2'],
])('%s is the words "%s"', (name, words) => {
  expect(splitWords(name).join(' ')).toBe(words);
});

test('a name is found in any style, whichever it was written in', () => {
  const styles = ['createIssue', 'create_issue', 'create-issue', 'CreateIssue'];
  for (const originalName of styles) {
    const text = searchableText({ name: 'a', originalName, description: '' });
    for (const query of [...styles, 'issue create']) expect(createMatcher(query)(text), query).toBe(true);
  }
});

test.each([
  ['resume', 'RÉSUMÉ'],
  ['istanbul', 'İstanbul'],
  ['ISIK', 'ışık'],
  ['STRASSE', 'Straße'],
  ['ΑΠΟΣ', 'αποστολή'],
  ['lodz', 'Łódź'],
  ['sok', 'Søk'],
  ['duong', 'Đường'],
  ['file', 'ﬁle'],
])('case and accents are ignored both ways: %s, %s', (plain, accented) => {
  expect(finds(plain, accented)).toBe(true);
  expect(finds(accented.slice(0, 4), plain)).toBe(true);
});

test('any stretch of a description finds it, in upper or lower case', () =>
  holds(
    fc.property(fc.array(fc.string({ unit: 'grapheme' }), { minLength: 3, maxLength: 3 }), (parts) => {
      for (const query of [parts[1], parts[1].toUpperCase(), parts[1].toLowerCase()]) {
        expect(finds(query, parts.join(''))).toBe(true);
      }
    }),
  ));
