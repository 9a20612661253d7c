import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { expect, test } from 'vitest';
import { builtin, gatewayWith, hostedWith, rest, serverWith, signedIn } from './rest.js';

test('a failed request is logged under the id that its answer carries, without its query or token', async () => {
  const gateway = await hostedWith();
  const ada = await signedIn(gateway, 'ada');
  await ada.catalog();
  const missing = await ada.get('/api/tools/nothing?key=in-the-query');
  await ada.get('/api/tools/nothing', { 'x-request-id': 'from-the-proxy' });
  expect(gateway.logs).toMatchObject([
    {
      level: 'warn',
      requestId: missing.headers.get('x-request-id'),
      user: 'ada',
      status: 404,
      path: '/api/tools/nothing',
    },
    { requestId: 'from-the-proxy', code: 'not_found' },
  ]);
  expect(JSON.stringify(gateway.logs)).not.toMatch(/in-the-query|eyJ/);
});

test('every request is logged when the operator asks for that', async () => {
  const gateway = await gatewayWith({ logRequests: 'all' });
  const { headers } = await rest(gateway.url).get('/api/tools');
  expect(gateway.logs).toMatchObject([{ level: 'info', status: 200, requestId: headers.get('x-request-id') }]);
});

test("metrics count calls by outcome and name no user, nor a user's server", async () => {
  const { url } = await serverWith(['search']);
  const gateway = await hostedWith({
    metrics: true,
    allowPrivateAddresses: true,
    mcpServers: { docs: { url } },
    tools: [builtin('off', { modes: [] })],
  });
  const ada = await signedIn(gateway, 'ada');
  await ada.send('POST', '/api/servers', { id: 'diary', url });
  await ada.catalog();
  for (const name of ['docs__search', 'docs__search', 'off', 'nothing']) await ada.call(name);
  await (await ada.mcp()).call('diary__search');

  const { text } = await (await signedIn(gateway, 'prometheus', { roles: ['admin'], scopes: ['read'] })).get(
    '/api/metrics',
  );
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'toolbay_calls_total{group="mcp:docs",outcome="ok"} 2',
      'toolbay_calls_total{group="builtin:other",outcome="tool_disabled"} 1',
      'toolbay_calls_total{group="unknown",outcome="not_found"} 1',
      'toolbay_calls_total{group="private",outcome="ok"} 1',
      'toolbay_call_duration_seconds_count{group="mcp:docs"} 2',
      'toolbay_requests_total{method="POST",route="/api/tools/{name}/call",status="200"} 2',
      'toolbay_requests_total{method="GET",route="/api/tools",status="200"} 1',
      'toolbay_record_lost_calls_total 0',
      'toolbay_server_up{group="mcp:docs"} 1',
      'toolbay_streams_open 1',
    ]),
  );
  expect(text).not.toMatch(/\bada\b|diary/);
});

test("a call's span joins the caller's trace, and the server is told of it", async () => {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  const docs = await serverWith(['search']);
  const api = rest((await gatewayWith({ tracing: true, mcpServers: { docs: { url: docs.url } } })).url);
  const client = await api.mcp();
  await client.names();
  const [inHeader, inMeta] = ['a', 'b'].map((digit) => digit.repeat(32));
  const traceparent = (trace) => `00-${trace}-${'1'.repeat(16)}-01`;
  await api.send(
    'POST',
    '/api/tools/docs__search/call',
    { arguments: { q: 'private words' } },
    { traceparent: traceparent(inHeader) },
  );
  await client.call('docs__search', {}, { _meta: { traceparent: traceparent(inMeta) } });

  const spans = exporter.getFinishedSpans().filter(({ name }) => name === 'tools/call docs__search');
  expect(spans.map((span) => span.spanContext().traceId)).toEqual([inHeader, inMeta]);
  const expected = spans.map((span) => `00-${span.spanContext().traceId}-${span.spanContext().spanId}-01`);
  expect(docs.received('tools/call').map(({ params }) => params._meta.traceparent)).toEqual(expected);
  expect(docs.received('tools/call').map(({ headers }) => headers.traceparent)).toEqual(expected);
  expect(JSON.stringify(spans.map(({ attributes }) => attributes))).not.toContain('private words');
});

test('a server that is down leaves the gateway live and ready', async () => {
  const api = rest((await hostedWith({ mcpServers: { gone: { command: 'no-such-command', session: 'shared' } } })).url);
  for (const path of ['/api/health', '/api/health/ready']) expect((await api.get(path)).body.status).toBe('ok');
});
