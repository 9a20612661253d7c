import { toJSONSchema } from 'zod';
import { configOptions } from '../../gateway/config/options.js';
import { constraintsOf } from './fields.mjs';
import { code, number, page, table } from './markdown.mjs';

const UNITS = {
  Ms: { h: 3_600_000, min: 60_000, s: 1000 },
  Bytes: { MiB: 1024 * 1024 },
};

/** Each key below a schema, as `[path, schema]`. Maps and lists add no key of their own. */
function keysUnder({ anyOf = [], items, additionalProperties: values, properties = {} }, path = '') {
  return [
    ...anyOf.flatMap((choice) => keysUnder(choice, path)),
    ...(items ? keysUnder(items, `${path}[]`) : []),
    ...(values ? keysUnder(values, `${path}.*`) : []),
    ...Object.entries(properties).flatMap(([name, schema]) => {
      const key = path ? `${path}.${name}` : name;
      return [[key, schema], ...keysUnder(schema, key)];
    }),
  ];
}

function typeOf({ anyOf, enum: values, type, items }) {
  if (anyOf) return [...new Set(anyOf.map(typeOf))].join(' or ');
  if (values) return values.map(code).join(', ');
  if (items?.enum) return `list of ${typeOf(items)}`;
  return type === 'array' ? 'list' : type;
}

function defaultOf(key, { default: value }) {
  if (value === undefined || (typeof value === 'object' && Object.keys(value).length === 0)) return '';
  if (typeof value !== 'number') return [value].flat().map(code).join(', ');
  const [, units = {}] = Object.entries(UNITS).find(([suffix]) => key.endsWith(suffix)) ?? [];
  const [unit, size] = Object.entries(units).find(([, size]) => value % size === 0) ?? [];
  return unit ? `${number(value)} (${value / size} ${unit})` : number(value);
}

function rowOf([key, schema], label = code(key)) {
  // A timer's longest delay is no limit that anyone would meet.
  const isTimer = schema.maximum === 2 ** 31 - 1;
  const bounds = isTimer
    ? []
    : constraintsOf({ minimum: schema.minimum, maximum: schema.maximum, maxItems: schema.maxItems });
  // A default that is no constant is the last sentence of the description.
  const [meaning, stated = ''] = schema.description.split(' Default: ');
  return [label, [typeOf(schema), ...bounds].join(', '), defaultOf(key, schema) || stated.replace(/\.$/, ''), meaning];
}

const keyTable = (rows) => table(['Key', 'Type', 'Default', 'Meaning'], rows);

export function createConfigKeysPage() {
  const { properties } = toJSONSchema(configOptions, { io: 'input' });
  const sections = Object.entries(properties).map(([name, schema]) => {
    const isServers = name === 'mcpServers';
    // A remote server and a command share most keys, and differ in their `type`.
    const rows = isServers
      ? keysUnder(schema.additionalProperties).map((entry) => rowOf(entry))
      : keysUnder(schema, name).map((entry) => rowOf(entry));
    const title = isServers ? 'A server' : name;
    const label = rows.length > 0 ? `[${code(name)}](#${title.toLowerCase().replace(' ', '-')})` : code(name);
    return {
      title,
      top: rowOf([name, schema], label),
      rows: [...new Map(rows.map((row) => [row.join(), row])).values()],
    };
  });
  return page('Config keys', 'the schemas in gateway/config', [
    'Every key of [the config file](config.md) and of `createGateway`. In a pattern, `*` stands for any text.',
    keyTable(sections.map(({ top }) => top)),
    ...sections.filter(({ rows }) => rows.length > 0).flatMap(({ title, rows }) => [`## ${title}`, keyTable(rows)]),
  ]);
}
