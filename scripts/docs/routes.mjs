import { STATUS_BY_CODE } from '../../gateway/kernel/errors.js';
import { askGateway } from './ask-gateway.mjs';
import { ERROR_CAUSES } from './error-causes.mjs';
import { constraintsOf, labelOf, listFields } from './fields.mjs';
import { code, page, prose, sentence, table } from './markdown.mjs';

/** A route goes in the first section that fits its path. */
const SECTIONS = [
  ['Tools and switches', /^\/api\/(tools|search|contexts|groups|choices|mode|events|me)\b/],
  ['Approvals and changed tools', /^\/api\/(ask|approvals|changes)\b/],
  ['Profiles', /^\/api\/profiles?\b/],
  ['Servers and tokens', /^\/api\/(servers|tokens)\b/],
  ['Recorded calls', /^\/api\/activity\b/],
  ['Admins', /^\/api\/admin\//],
  ['Pages and views', /^\/api\/(pages?|ui)\b/],
  ['Other routes', /./],
];

/** These are on so many routes that the page describes them once. */
const COMMON_PARAMETERS = ['profile', 'context', 'Origin', 'Toolbay-Caller', 'Toolbay-Publisher'];

function objectLink($ref) {
  const name = $ref.split('/').at(-1);
  return `[${name}](#${name.toLowerCase()})`;
}

/** What a value holds: a named object's link, or the names of its fields, to `depth` levels. */
function shapeOf(schema = {}, depth = 2) {
  const { $ref, allOf, items, additionalProperties: values } = schema;
  if ($ref) return objectLink($ref);
  if (allOf) return shapeOf(allOf[0], depth);
  if (items) return shapeOf(items, depth) && `a list of ${shapeOf(items, depth)}`;
  if (values?.$ref) return `${objectLink(values.$ref)} by name`;
  if (values?.type === 'boolean') return '`true` or `false` by name';
  return depth > 0 ? listFields(schema, (field) => [shapeOf(field, depth - 1)].filter(Boolean)) : '';
}

function notesOf(schema, description = schema.description) {
  const facts = [shapeOf(schema, 1), ...constraintsOf(schema)].filter(Boolean).join('; ');
  return [facts.replace(/^./, (first) => first.toUpperCase()), description].filter(Boolean).map(sentence).join(' ');
}

/** Keeps each `[label, notes]` that has notes, and joins the rest in one row. */
function joinBare(rows) {
  const bare = rows.filter(([, notes]) => !notes).map(([label]) => label);
  return [...rows.filter(([, notes]) => notes), ...(bare.length > 0 ? [[bare.join(', '), '']] : [])];
}

const fieldRows = (schema) =>
  joinBare(Object.entries(schema.properties ?? {}).map(([name, field]) => [labelOf(name, schema), notesOf(field)]));

const under = (part, rows) => rows.map((row) => [part, ...row]);

function inputRows({ parameters = [], requestBody }) {
  const rowsIn = (place) =>
    parameters
      .filter((parameter) => parameter.in === place)
      .map(({ name, description, schema }) => [
        code(name),
        !COMMON_PARAMETERS.includes(name) && notesOf(schema, description),
      ]);
  const body = requestBody?.content['application/json'].schema;
  return [
    ...under('Query', joinBare(rowsIn('query'))),
    ...under('Header', joinBare(rowsIn('header'))),
    ...(body ? under('Body', body.properties ? fieldRows(body) : [['', shapeOf(body)]]) : []),
  ];
}

function outputRows({ responses }) {
  return Object.entries(responses).flatMap(([status, { content = {} }]) => {
    const json = shapeOf(content['application/json']?.schema);
    const events = Object.entries(content['text/event-stream']?.['x-events'] ?? {});
    return [
      ...(json ? [['Answer', status, json]] : []),
      ...events.map(([name, data]) => ['Event', code(name), shapeOf(data) || sentence(data.description)]),
    ];
  });
}

function routeBlock({ method, path, operation }) {
  const scope = operation.security[0]?.bearer[0].replace('toolbay:', '');
  const rows = [...inputRows(operation), ...outputRows(operation)];
  return [
    `### ${code(`${method.toUpperCase()} ${path}`)}`,
    `${prose(sentence(operation.summary))} ${scope ? `Scope: ${code(scope)}.` : 'Open to anyone.'}`,
    rows.length > 0 && table(['Part', 'Name', 'Notes'], rows),
  ];
}

function errorRow([name, status]) {
  if (!ERROR_CAUSES[name]) throw new Error(`Say what "${name}" means in scripts/docs/error-causes.mjs.`);
  return [String(status), code(name), ERROR_CAUSES[name]];
}

export async function createRoutesPage() {
  const { paths, components } = await askGateway('/api/openapi.json');
  const routes = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({ method, path, operation })),
  );
  const sectionOf = ({ path }) => SECTIONS.find(([, pattern]) => pattern.test(path))[0];
  const parameters = routes.flatMap(({ operation }) => operation.parameters ?? []);
  return page('REST routes and errors', "the gateway's /api/openapi.json", [
    '[Script it](../scripting.md) shows these in use, and `GET /api/openapi.json` has their full schemas. Ids in paths are percent-encoded. Fields in bold are required. Ignore fields, events and values that you do not know.',
    [...SECTIONS.map(([title]) => title), 'Objects', 'Errors']
      .map((title) => `[${title}](#${title.toLowerCase().replaceAll(' ', '-')})`)
      .join(' · '),
    table(
      ['On many routes', 'Meaning'],
      COMMON_PARAMETERS.map((name) => [
        code(name),
        sentence(parameters.find((parameter) => parameter.name === name).description),
      ]),
    ),
    ...SECTIONS.flatMap(([title]) => [
      `## ${title}`,
      ...routes.filter((route) => sectionOf(route) === title).flatMap(routeBlock),
    ]),
    '## Objects',
    ...Object.keys(components.schemas)
      .sort()
      .flatMap((name) => [`### ${name}`, table(['Field', 'Notes'], fieldRows(components.schemas[name]))]),
    '## Errors',
    'An error is an RFC 9457 problem document. Its `code` is stable, its `detail` names the cause, and its `X-Request-Id` is in the log.',
    table(['Status', 'Code', 'Cause'], Object.entries(STATUS_BY_CODE).map(errorRow)),
  ]);
}
