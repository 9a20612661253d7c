import type { JsonObject } from '../../core/json.js';
import { objectAt } from './messages.js';

/** MCP carries trace context in `_meta`. It is repeated in headers for servers that trace only HTTP. */
export function traceHeaders(params: JsonObject | undefined): Record<string, string> | undefined {
  const { traceparent, tracestate } = objectAt(params, '_meta');
  if (typeof traceparent !== 'string' || !/^[0-9a-f-]{55}$/.test(traceparent)) return undefined;
  return typeof tracestate === 'string' && /^[ -~]{1,512}$/.test(tracestate)
    ? { traceparent, tracestate }
    : { traceparent };
}
