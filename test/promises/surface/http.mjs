// The routes of a running gateway, and every parameter, field, value and event in its OpenAPI description.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createGateway } from '../../../gateway/index.js';
import { STATUS_BY_CODE } from '../../../gateway/kernel/errors.js';

function* fieldsOf(schema, path) {
  if (typeof schema !== 'object') return;
  if (schema.$ref) yield `${path} is ${schema.$ref.split('/').at(-1)}`;
  for (const type of [schema.type ?? []].flat()) yield `${path} is ${type}`;
  for (const value of schema.enum ?? ('const' in schema ? [schema.const] : []))
    yield `${path} = ${JSON.stringify(value)}`;
  for (const choice of schema.anyOf ?? schema.oneOf ?? schema.allOf ?? []) yield* fieldsOf(choice, path);
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const step = `${path}.${name}${schema.required?.includes(name) ? '' : '?'}`;
    const lines = [...fieldsOf(field, step)];
    yield* lines.length > 0 ? lines : [step];
  }
  yield* fieldsOf(schema.items, `${path}[]`);
  yield* fieldsOf(schema.additionalProperties, `${path}.*`);
}

function* operationLines(route, { operationId, security, parameters = [], requestBody, responses }) {
  yield `${route} as ${operationId}, for ${security[0]?.bearer ?? 'anyone'}`;
  for (const { name, in: place, schema } of parameters) yield* fieldsOf(schema, `${route} ${place} ${name}`);
  yield* fieldsOf(requestBody?.content['application/json'].schema, `${route} body`);
  for (const [status, { content = {} }] of Object.entries(responses)) {
    if (status === 'default') continue;
    yield `${route} ${status} ${Object.keys(content)[0] ?? 'empty'}`;
    for (const [type, { schema, 'x-events': events = {} }] of Object.entries(content)) {
      yield `${route} ${status} ${type}`;
      if (type === 'application/json') yield* fieldsOf(schema, `${route} ${status}`);
      for (const [name, event] of Object.entries(events)) yield* fieldsOf(event, `${route} event ${name}`);
    }
  }
}

export async function readHttp() {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-surface-'));
  const { app, close } = await createGateway({ local: true, data, metrics: true, builtins: ['ui'] });
  try {
    const { paths, components } = await (await app.request('/api/openapi.json')).json();
    return [
      ...app.routes.map(({ method, path }) => `${method} ${path}`),
      ...Object.entries(paths).flatMap(([path, operations]) =>
        Object.entries(operations).flatMap(([method, operation]) => [
          ...operationLines(`${method.toUpperCase()} ${path}`, operation),
        ]),
      ),
      ...Object.entries(components.schemas).flatMap(([name, schema]) => [...fieldsOf(schema, `schema ${name}`)]),
      ...Object.entries(STATUS_BY_CODE).map(([code, status]) => `error ${code} ${status}`),
    ];
  } finally {
    await close();
    rmSync(data, { recursive: true, force: true });
  }
}
