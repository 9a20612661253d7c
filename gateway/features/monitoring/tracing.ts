import { context, propagation, SpanKind, SpanStatusCode, type TextMapGetter, trace } from '@opentelemetry/api';
import type { CallStep } from '../../calls/call.js';
import { labelOf, outcomeOfError, outcomeOfReply } from '../../calls/outcome.js';
import type { RequestObserver } from '../../http/request-guard.js';
import { routeNameOf } from '../../http/route-name.js';
import { IMPLEMENTATION } from '../../kernel/version.js';
import { objectAt } from '../../protocol/messages.js';

const FROM_HEADERS: TextMapGetter<Headers> = {
  keys: (headers) => [...headers.keys()],
  get: (headers, key) => headers.get(key) ?? undefined,
};

/** OpenTelemetry spans, made with whatever SDK the process has registered. They hold no arguments and no results. */
export class Tracing {
  private readonly tracer = trace.getTracer(IMPLEMENTATION.name, IMPLEMENTATION.version);

  readonly observeRequest: RequestObserver = (c, run) => {
    const { method } = c.req;
    const route = routeNameOf(c);
    // Where HTTP itself is instrumented, its span has taken the headers' context already.
    const parent = trace.getActiveSpan()
      ? context.active()
      : propagation.extract(context.active(), c.req.raw.headers, FROM_HEADERS);
    const options = { kind: SpanKind.SERVER, attributes: { 'http.request.method': method, 'http.route': route } };
    return this.tracer.startActiveSpan(`${method} ${route}`, options, parent, async (span) => {
      const response = await run();
      span.setAttribute('http.response.status_code', response.status);
      if (response.status >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end();
      return response;
    });
  };

  readonly observeCall: CallStep = (call, next) => {
    const { view, params, toolName } = call;
    if (toolName === undefined) return next(call);
    const entry = view.findTool(toolName);
    // MCP carries trace context in `_meta`, which reaches a command too.
    const meta = objectAt(params, '_meta');
    const parent =
      typeof meta.traceparent === 'string' ? propagation.extract(context.active(), meta) : context.active();
    const attributes = {
      'mcp.method.name': 'tools/call',
      'gen_ai.tool.name': entry?.name,
      'toolbay.group': entry?.item.group,
    };
    const name = entry ? `tools/call ${entry.name}` : 'tools/call';
    return this.tracer.startActiveSpan(name, { kind: SpanKind.CLIENT, attributes }, parent, async (span) => {
      const _meta = { ...meta };
      propagation.inject(context.active(), _meta);
      let outcome = 'internal';
      try {
        call.params = { ...params, _meta };
        const done = await next(call);
        outcome = labelOf(outcomeOfReply(done));
        return done;
      } catch (error) {
        outcome = labelOf(outcomeOfError(error));
        throw error;
      } finally {
        if (outcome !== 'ok') span.setAttribute('error.type', outcome).setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      }
    });
  };
}
