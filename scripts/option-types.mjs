// Writes the declarations of `createGateway`'s config keys from their schema. The compiler's own would have the same
// members, but no descriptions for an editor to show.
import { writeFileSync } from 'node:fs';
import { toJSONSchema } from 'zod';
import { configOptions } from '../dist/gateway/config/options.js';

function commentOf({ description, default: value }, indent) {
  const isShown = value !== undefined && JSON.stringify(value) !== '{}';
  const lines = [description, ...(isShown ? [`@default ${JSON.stringify(value)}`] : [])];
  return `${indent}/**\n${lines.map((line) => `${indent} * ${line.replaceAll('*/', '*\\/')}\n`).join('')}${indent} */\n`;
}

function membersOf({ properties, required = [] }, outer) {
  const indent = `${outer}  `;
  const members = Object.entries(properties).map(
    ([key, schema]) =>
      `${commentOf(schema, indent)}${indent}${key}${required.includes(key) ? '' : '?'}: ${typeOf(schema, indent)};\n`,
  );
  return `{\n${members.join('')}${outer}}`;
}

function typeOf(schema, indent) {
  if (schema.anyOf) return schema.anyOf.map((choice) => typeOf(choice, indent)).join(' | ');
  if (schema.enum) return schema.enum.map((word) => JSON.stringify(word)).join(' | ');
  if (schema.properties) return membersOf(schema, indent);
  if (schema.type === 'object') return `Record<string, ${typeOf(schema.additionalProperties, indent)}>`;
  // The lists of top-level keys are read-only, so that they may be written `as const`.
  if (schema.type === 'array')
    return `${indent.length > 2 ? 'Array' : 'ReadonlyArray'}<${typeOf(schema.items, indent)}>`;
  if (schema.type === undefined) throw new Error(`There is no type for the schema ${JSON.stringify(schema)}.`);
  return [schema.type].flat().join(' | ').replace('integer', 'number');
}

writeFileSync(
  new URL('../dist/gateway/config/options.d.ts', import.meta.url),
  `/** The config's keys, as a program passes them. \`\${…}\` is not expanded here. */
export interface ConfigOptions ${membersOf(toJSONSchema(configOptions, { io: 'input' }), '')}\n`,
);
