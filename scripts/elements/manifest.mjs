// Makes the custom-elements manifest from the elements' classes and their JSDoc.
import { readFileSync } from 'node:fs';
import { create, ts } from '@custom-elements-manifest/analyzer';
import { litPlugin } from '@custom-elements-manifest/analyzer/src/features/framework-plugins/lit/lit.js';
import { ELEMENTS, readTags } from './tags.mjs';

const read = (path) => readFileSync(new URL(path, ELEMENTS), 'utf8');

/** Each `--toolbay-*` token, with the comment above it and its default. */
export function readTokens() {
  const declarations = read('theme/tokens.ts').matchAll(
    /\/\* ([^*]+) \*\/\s+[\w-]+: var\((--toolbay-[\w-]+)(?:, ([^;]+))?\);/g,
  );
  return [...declarations].map(([, description, name, fallback]) => ({
    name,
    description,
    // A default that is worked out from other tokens is told in the description.
    ...(fallback && !fallback.includes('var(') && { default: fallback }),
  }));
}

const isPublic = ({ name, privacy, static: isStatic }) =>
  !isStatic && !name.startsWith('#') && (privacy ?? 'public') === 'public';

export function createManifest() {
  const paths = readTags().map((tag) => `components/${tag}/${tag}.ts`);
  const modules = ['connected-element.ts', ...paths].map((path) =>
    ts.createSourceFile(
      `dist/elements/${path.replace(/ts$/, 'js')}`,
      read(path),
      ts.ScriptTarget.ES2022,
      true,
      ts.ScriptKind.TS,
    ),
  );
  const manifest = create({ modules, plugins: litPlugin() });
  const tokens = readTokens();
  for (const module of manifest.modules) {
    for (const element of module.declarations.filter(({ tagName }) => tagName)) {
      element.members = element.members?.filter((member) => isPublic(member) && member.description);
      element.cssProperties = [...(element.cssProperties ?? []), ...tokens];
    }
  }
  return manifest;
}

export function elementsOf(manifest) {
  return manifest.modules
    .flatMap((module) => module.declarations.filter(({ tagName }) => tagName))
    .map((element) => ({ members: [], events: [], slots: [], cssParts: [], ...JSON.parse(JSON.stringify(element)) }));
}
