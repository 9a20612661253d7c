import { code, number } from './markdown.mjs';

/** A JSON Schema's allowed values, bounds and default, in a few words each. */
export function constraintsOf(schema) {
  const { enum: values, minimum, maximum, maxLength, maxItems } = schema;
  // Zod bounds every integer by the largest safe one, which tells a reader nothing.
  const hasMaximum = maximum < Number.MAX_SAFE_INTEGER;
  return [
    (values ?? ('const' in schema ? [schema.const] : [])).map(code).join(', '),
    hasMaximum && `${minimum > Number.MIN_SAFE_INTEGER ? number(minimum) : 'up'} to ${number(maximum)}`,
    maxLength && `up to ${number(maxLength)} characters`,
    maxItems && `up to ${number(maxItems)} items`,
    'default' in schema && `default ${code(schema.default)}`,
  ].filter(Boolean);
}

/** A field's name, in bold if its object requires it. */
export const labelOf = (name, { required = [] }) => (required.includes(name) ? `**${code(name)}**` : code(name));

/** An object's fields on one line. `notesOf` gives what follows a field in brackets. */
export function listFields(object, notesOf = constraintsOf) {
  const fields = Object.entries(object.properties ?? {}).map(([name, schema]) => {
    const notes = notesOf(schema);
    return notes.length > 0 ? `${labelOf(name, object)} (${notes.join('; ')})` : labelOf(name, object);
  });
  return fields.join(', ');
}
