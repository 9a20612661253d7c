import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import type { JsonObject } from '../../core/json.js';
import type { Route } from '../http/route.js';
import { packageFile } from '../kernel/package-files.js';
import { IMPLEMENTATION } from '../kernel/version.js';

/** What scripts/wire-schemas.mjs makes of the routes' `wireType`s. */
interface WireSchemas {
  operations: Record<string, { response?: JsonObject; accepted?: JsonObject; events?: JsonObject }>;
  components: JsonObject;
}

function plainGet(operationId: string, summary: string, type: string, security: JsonObject[] = []): JsonObject {
  return {
    get: { operationId, summary, security, responses: { 200: { description: 'Done', content: { [type]: {} } } } },
  };
}

/** These answer without the rest of the API being loaded. */
const MONITORING_PATHS = {
  '/api/health': plainGet('getHealth', 'Liveness', 'application/json'),
  '/api/health/ready': plainGet(
    'getReadiness',
    'Readiness: 503 without the database, or when stopping',
    'application/json',
  ),
  '/api/metrics': plainGet('getMetrics', 'Prometheus metrics, for an admin without an org', 'text/plain', [
    { bearer: ['toolbay:read'] },
  ]),
};

/** The routes whose answer depends on the profile. */
const BY_PROFILE = /^\/(?:tools|groups|search|mode|events|me$|pages$|profiles$)|\/choices$/;

/** Also adds the named schemas that it uses to `components`, in place of those made from types, which have no limits. */
function describeInput(schema: z.ZodType, components: JsonObject): JsonObject {
  // The wrapper makes a named schema a reference even at the top.
  const text = JSON.stringify(z.toJSONSchema(z.object({ value: schema }), { io: 'input' }));
  const { $defs, properties } = JSON.parse(text.replaceAll('"#/$defs/', '"#/components/schemas/'));
  Object.assign(components, $defs);
  return properties.value;
}

function parametersOf({ path, query, headers = {} }: Route, components: JsonObject): JsonObject[] {
  const text = { type: 'string' };
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: text,
  }));
  const inQuery = Object.entries((query && describeInput(query, components).properties) ?? {}).map(([name, schema]) => {
    const { description, ...rest } = schema as JsonObject;
    return { name, in: 'query', description, schema: rest };
  });
  const inHeaders = Object.entries(headers).map(([name, description]) => ({
    name,
    in: 'header',
    description,
    schema: text,
  }));
  const pin = { name: 'profile', in: 'query', description: 'Pins a profile, in place of the active one', schema: text };
  return [...inPath, ...inQuery, ...(BY_PROFILE.test(path) ? [pin] : []), ...inHeaders];
}

function operationOf(route: Route, { operations, components }: WireSchemas): JsonObject {
  const { operationId, summary, scope, body, status = 200 } = route;
  const { response, accepted, events } = operations[operationId] ?? {};
  const content = {
    'application/json': response && { schema: response },
    'text/event-stream': events && { schema: { type: 'string' }, 'x-events': events.properties },
    ...Object.fromEntries((route.downloads ?? []).map((type) => [type, {}])),
  };
  return {
    operationId,
    summary,
    security: [{ bearer: [`toolbay:${scope}`] }],
    parameters: parametersOf(route, components),
    requestBody: body && {
      required: !body.safeParse(undefined).success,
      content: { 'application/json': { schema: describeInput(body, components) } },
    },
    responses: {
      [status]: { description: 'Done', content: status === 204 ? undefined : content },
      202: accepted && { description: 'Not done yet', content: { 'application/json': { schema: accepted } } },
      default: {
        description: 'A problem',
        content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
      },
    },
  };
}

export async function describeApi(routes: readonly Route[]): Promise<JsonObject> {
  const schemas: WireSchemas = JSON.parse(await readFile(packageFile('dist/gateway/api/wire-schemas.json'), 'utf8'));
  const paths: Record<string, JsonObject> = { ...MONITORING_PATHS };
  for (const route of routes) {
    const path = `/api${route.path}`;
    paths[path] = { ...paths[path], [route.method]: operationOf(route, schemas) };
  }
  return {
    openapi: '3.1.0',
    info: { title: IMPLEMENTATION.title, version: IMPLEMENTATION.version },
    // Relative to this document, so that it holds under any sub-path.
    servers: [{ url: '..' }],
    paths,
    components: {
      schemas: schemas.components,
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer', description: 'A JWT or a personal token' } },
    },
  };
}
