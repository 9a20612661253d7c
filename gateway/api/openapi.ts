import * as z from 'zod';
import type { JsonObject } from '../../core/json.js';
import type { Route } from '../http/route.js';
import { problem } from '../http/schemas.js';
import { IMPLEMENTATION } from '../kernel/version.js';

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

/** Collects the named schemas that it meets, and refers to them as components. */
class Components {
  readonly schemas: JsonObject = {};

  describe(schema: z.ZodType): JsonObject {
    // The wrapper makes a named schema a reference even at the top. "input" leaves responses open to new fields.
    const text = JSON.stringify(z.toJSONSchema(z.object({ value: schema }), { io: 'input' }));
    const { $defs, properties } = JSON.parse(text.replaceAll('"#/$defs/', '"#/components/schemas/'));
    Object.assign(this.schemas, $defs);
    return properties.value;
  }
}

function parametersOf({ path, query, headers = {} }: Route, components: Components): JsonObject[] {
  const text = { type: 'string' };
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: text,
  }));
  const inQuery = Object.entries((query && components.describe(query).properties) ?? {}).map(([name, schema]) => {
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

function operationOf(route: Route, components: Components): JsonObject {
  const { operationId, summary, scope, body, status = 200, response, events } = route;
  const eventSchemas = Object.entries(events ?? {}).map(([name, schema]) => [name, components.describe(schema)]);
  const content = {
    'application/json': response && { schema: components.describe(response) },
    'text/event-stream': events && { schema: { type: 'string' }, 'x-events': Object.fromEntries(eventSchemas) },
    ...Object.fromEntries((route.downloads ?? []).map((type) => [type, {}])),
  };
  return {
    operationId,
    summary,
    security: [{ bearer: [`toolbay:${scope}`] }],
    parameters: parametersOf(route, components),
    requestBody: body && {
      required: !body.safeParse(undefined).success,
      content: { 'application/json': { schema: components.describe(body) } },
    },
    responses: {
      [status]: { description: 'Done', content: status === 204 ? undefined : content },
      202: route.accepted && {
        description: 'Not done yet',
        content: { 'application/json': { schema: components.describe(route.accepted) } },
      },
      default: {
        description: 'A problem',
        content: { 'application/problem+json': { schema: components.describe(problem) } },
      },
    },
  };
}

export function describeApi(routes: readonly Route[]): JsonObject {
  const components = new Components();
  const paths: Record<string, JsonObject> = { ...MONITORING_PATHS };
  for (const route of routes) {
    const path = `/api${route.path}`;
    paths[path] = { ...paths[path], [route.method]: operationOf(route, components) };
  }
  return {
    openapi: '3.1.0',
    info: { title: IMPLEMENTATION.title, version: IMPLEMENTATION.version },
    // Relative to this document, so that it holds under any sub-path.
    servers: [{ url: '..' }],
    paths,
    components: {
      schemas: components.schemas,
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer', description: 'A JWT or a personal token' } },
    },
  };
}
