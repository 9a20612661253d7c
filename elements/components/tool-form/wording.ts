// What a field is called, and what it hints at.
import { FORMAT_EXAMPLES } from './checker.js';
import { type Draft, hasDefault } from './draft.js';
import { type Choice, listOf, propertiesOf, type Shape, type Shapes, textOf } from './shape.js';
import type { FormKey, FormText } from './strings.js';

const MAX_HINT = 120;
const NAMED_KEYS = 3;
const KIND_NAMES: Record<Shape['kind'], FormKey> = {
  text: 'formKindText',
  number: 'formKindNumber',
  choice: 'formKindChoice',
  object: 'formKindObject',
  list: 'formKindList',
  union: 'formJson',
  json: 'formJson',
};

function brief(value: unknown): string {
  const text = typeof value === 'string' && value ? value : JSON.stringify(value);
  return text.length > MAX_HINT ? `${text.slice(0, MAX_HINT)}…` : text;
}

export function choiceName({ value, title }: Choice, t: FormText): string {
  if (title) return title;
  if (typeof value === 'boolean') return t(value ? 'formYes' : 'formNo');
  return value === null ? t('formNull') : value === '' ? t('formEmptyText') : brief(value);
}

/** Its title, else its tag's value, else its first properties, else its kind. */
export function branchName(branch: Shape, shapes: Shapes, t: FormText): string {
  const { schema, choices, name, kind } = branch;
  const title = textOf(schema.title) ?? name;
  if (title) return title;
  const properties = propertiesOf(schema);
  const tag = [branch, ...Object.values(properties).map((property) => shapes.of(property))].find(
    (shape) => shape.choices.length === 1,
  );
  if (tag?.choices[0]) return choiceName(tag.choices[0], t);
  const keys = Object.keys(properties);
  if (keys.length) return `{ ${keys.slice(0, NAMED_KEYS).join(', ')}${keys.length > NAMED_KEYS ? ', …' : ''} }`;
  return t(choices.length && schema.type === 'boolean' ? 'formKindBoolean' : KIND_NAMES[kind]);
}

/** What an empty field stands for, or else what could go in it. */
export function placeholderOf({ kind, shape, blank }: Draft, t: FormText): string | undefined {
  if (blank === null) return t('formNull');
  if (blank === '') return t('formEmptyText');
  if (hasDefault(shape)) return t('formDefault', { value: brief(shape.schema.default) });
  const example = listOf(shape.schema.examples)[0] ?? FORMAT_EXAMPLES.get(String(shape.schema.format));
  if (example !== undefined) return t('formExample', { value: brief(example) });
  return kind === 'json' ? t('formJson') : undefined;
}

/** JSON Schema has no word for text of several lines, so this goes by the field's name. */
export function looksLong({ key, shape: { schema } }: Draft): boolean {
  if (schema.format || schema.pattern) return false;
  return (
    schema.contentMediaType !== undefined ||
    /(contents?|body|text|code|script|source|prompt|description|markdown|html|sql|notes?|comment)$/i.test(key)
  );
}
