// Makes docs/reference/elements.md from the manifest and the built strings. Run it after `npm run build`.
import { existsSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createManifest, elementsOf, readTokens } from './manifest.mjs';

export const REFERENCE = new URL('../../docs/reference/elements.md', import.meta.url);
const BUILT = new URL('../../dist/elements/', import.meta.url);

const code = (text) => (text ? `\`${text}\`` : '');
const prose = (text = '') => text.replace(/\s*\n\s*/g, ' ').replace(/(`[^`]*`)|</g, (_, span) => span ?? '&lt;');

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => prose(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length ? [head, head.map(() => '---'), ...rows].map(line).join('\n') : '';
}

const PROPERTY_HEAD = ['Property', 'Attribute', 'Type', 'What it is'];
const type = (member) => code(member.type?.text.replace(/ \| undefined$/, ''));
const propertyRow = (field) => [code(field.name), code(field.attribute), type(field), field.description];
const inheritedOf = (members) => members.filter((member) => member.inheritedFrom && member.kind === 'field');

function elementSection({ tagName, description, members, events, slots, cssParts }) {
  const ofKind = (kind) => members.filter((member) => member.kind === kind);
  return [
    `## ${code(`<${tagName}>`)}`,
    prose(description),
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

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(REFERENCE, await createReference());
