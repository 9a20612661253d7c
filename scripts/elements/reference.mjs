// Makes docs/reference/elements.md from the manifest and the built strings. `npm run docs` writes it.
import { existsSync } from 'node:fs';
import * as markdown from '../docs/markdown.mjs';
import { createManifest, elementsOf, readTokens } from './manifest.mjs';

const BUILT = new URL('../../dist/elements/', import.meta.url);

/** An element may have no attribute, default or row, and then nothing is printed. */
const code = (text) => (text ? markdown.code(text) : '');
const table = (head, rows) => (rows.length ? markdown.table(head, rows) : '');

const PROPERTY_HEAD = ['Property', 'Attribute', 'Type', 'What it is'];
const type = (member) => code(member.type?.text.replace(/ \| undefined$/, ''));
const propertyRow = (field) => [code(field.name), code(field.attribute), type(field), field.description];
const inheritedOf = (members) => members.filter((member) => member.inheritedFrom && member.kind === 'field');

function elementSection({ tagName, description, members, events, slots, cssParts }) {
  const ofKind = (kind) => members.filter((member) => member.kind === kind);
  return [
    `## ${code(`<${tagName}>`)}`,
    markdown.prose(description),
    inheritedOf(members).length > 0 && 'It has the [connection properties](#connection).',
    table(
      PROPERTY_HEAD,
      ofKind('field')
        .filter((field) => !field.inheritedFrom)
        .map(propertyRow),
    ),
    table(
      ['Method', 'What it does'],
      ofKind('method').map((method) => [code(`${method.name}()`), method.description]),
    ),
    table(
      ['Event', 'Type', 'When'],
      events.map((event) => [code(event.name), type(event), event.description]),
    ),
    table(
      ['Slot', 'What goes there'],
      slots.map((slot) => [code(slot.name) || '(default)', slot.description]),
    ),
    table(
      ['Part', 'What it is'],
      cssParts.map((part) => [code(part.name), part.description]),
    ),
  ];
}

/** Every English string, as `[key, message]`. */
export async function readStrings(elements = elementsOf(createManifest())) {
  const files = [
    'strings/picker-strings.js',
    'page/bridge/strings.js',
    ...elements.map(({ tagName }) => `components/${tagName}/strings.js`),
  ]
    .map((path) => new URL(path, BUILT))
    .filter((url) => existsSync(url));
  const modules = await Promise.all(files.map((url) => import(url.href)));
  return modules.flatMap((module) => Object.values(module).flatMap((strings) => Object.entries(strings)));
}

export async function createReference() {
  const elements = elementsOf(createManifest());
  const english = (message) =>
    typeof message === 'string'
      ? message
      : Object.entries(message)
          .map(([form, text]) => `*${form}:* ${text}`)
          .join(' ');
  const blocks = [
    '# Element reference',
    'Generated from the custom-elements manifest by `npm run docs`; edit the JSDoc, not this page. [Using the elements](components.md) has examples.',
    [
      ...elements.map(({ tagName }) => `[${code(tagName)}](#${tagName})`),
      '[Tokens](#tokens)',
      '[Strings](#strings)',
    ].join(' · '),
    '## Connection',
    'An element that can name its own gateway has these properties. One that names none uses that of the provider, panel or popover around it.',
    table(
      PROPERTY_HEAD,
      inheritedOf(elements.find(({ tagName }) => tagName === 'toolbay-provider').members).map(propertyRow),
    ),
    ...elements.flatMap(elementSection),
    '## Tokens',
    table(
      ['Token', 'Default', 'What it sets'],
      readTokens().map((token) => [code(token.name), code(token.default), token.description]),
    ),
    '## Strings',
    table(
      ['Key', 'English'],
      (await readStrings(elements)).map(([key, message]) => [code(key), english(message)]),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
