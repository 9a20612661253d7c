// Bundler plugins that take out of the picker what a minifier cannot.

import { readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';

/** The theme's private properties. The bundles are built separately and load into one page, so all use this one list. */
const TOKENS = readFileSync(new URL('../../elements/theme/tokens.ts', import.meta.url), 'utf8');
const PRIVATE_PROPERTIES = [...new Set(TOKENS.match(/--_[a-z-]+/g))];

function shorten(property) {
  const index = PRIVATE_PROPERTIES.indexOf(property);
  return index < 0 ? property : `--_${index}`;
}

function minifyStyles(styles) {
  const { code } = transformSync(styles, { loader: 'css', minify: true });
  return code
    .trim()
    .replaceAll('\\', '\\\\')
    .replace(/("[^"]*")|(--[\w-]+:|,) /g, '$1$2');
}

/** A minifier leaves template literals alone, and the styles are a third of the picker. */
export const minifyTemplates = {
  name: 'minify-templates',
  transform(code, id) {
    if (!id.endsWith('.ts')) return null;
    const minified = code
      .replace(/\bcss`([^`$\\]*)`/g, (_, styles) => `css\`${minifyStyles(styles)}\``)
      .replace(/--_[a-z-]+/g, shorten);
    // Indentation inside an html template is part of a string; elsewhere it goes anyway.
    if (!/\bhtml`/.test(code)) return minified;
    // White space beside a block is never shown, but each run of it is a node that every row would have to make.
    return minified.replace(/\n[ ]+/g, '\n').replace(/(?<=[>}])\n(?=<\/?div\b)|(?<=<\/div>|<div [^<>`]*">)\n/g, '');
  },
};

const PROPERTY = /@property\(([^()]*)\)\s+((?:override |get |set )*(\w+))/g;

/** Makes the one call that `@property` comes to, which spares Lit's decorator and the compiler's helper. */
export const inlineProperties = {
  name: 'inline-properties',
  transform: (code, id) =>
    id.endsWith('.ts') ? code.replace(PROPERTY, "static { this.createProperty('$3', $1); } $2") : null,
};
