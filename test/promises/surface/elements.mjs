// Each element's part of the manifest, and the keys of the strings that a site can replace.
import { createManifest, elementsOf, readTokens } from '../../../scripts/elements/manifest.mjs';
import { readStrings } from '../../../scripts/elements/reference.mjs';

const KINDS = { attributes: 'attribute', members: 'member', events: 'event', slots: 'slot', cssParts: 'part' };

export async function readElements() {
  const elements = elementsOf(createManifest());
  const shared = readTokens().map(({ name }) => name);
  return [
    ...elements.flatMap((element) => [
      `<${element.tagName}>`,
      ...Object.entries(KINDS).flatMap(([key, kind]) =>
        (element[key] ?? []).map(({ name }) => `<${element.tagName}> ${kind} ${name || '(default)'}`),
      ),
      ...element.cssProperties
        .filter(({ name }) => !shared.includes(name))
        .map(({ name }) => `<${element.tagName}> token ${name}`),
    ]),
    ...shared.map((name) => `token ${name}`),
    ...(await readStrings(elements)).map(([key]) => `string ${key}`),
  ];
}
