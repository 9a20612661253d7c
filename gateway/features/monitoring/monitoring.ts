import type { Hono } from 'hono';
import { isAdmin } from '../../auth/principal.js';
import { GatewayError } from '../../kernel/errors.js';
import type { Services } from '../../services.js';
import type { Instrument } from './instrument.js';
import type { Metrics } from './metrics.js';

/** Sets up what the config asks for. Their libraries are loaded only then. */
export async function startMonitoring(services: Services): Promise<Metrics | undefined> {
  const { config } = services.runtime;
  const metrics = config.metrics ? new (await import('./metrics.js')).Metrics(services) : undefined;
  const tracing = config.tracing ? new (await import('./tracing.js')).Tracing() : undefined;
  const instruments: Instrument[] = [metrics ?? [], tracing ?? []].flat();
  services.guard.instruments = instruments;
  services.calls.instruments = instruments;
  return metrics;
}

/** Liveness, readiness and metrics. */
export function addMonitoringRoutes(app: Hono, { guard, runtime }: Services, metrics: Metrics | undefined): void {
  const answer = { status: 'ok', name: 'toolbay' };
  app.get(
    '/api/health',
    guard.open((c) => c.json(answer)),
  );
  // A server that is down does not count: every replica would be taken out for it, and the other servers with them.
  app.get(
    '/api/health/ready',
    guard.open(async (c) => {
      await runtime.store.ping();
      if (runtime.bus.isBehind) throw new GatewayError('unavailable', 'This replica cannot hear the others.');
      return c.json(answer);
    }),
  );
  app.get(
    '/api/metrics',
    guard.guarded('read', (_c, principal) => {
      if (!isAdmin(principal) || principal.org !== undefined) {
        throw new GatewayError('forbidden', 'Metrics cover every org, so they need an admin without one.');
      }
      if (!metrics) throw new GatewayError('not_found', 'Metrics are off. Set "metrics": true in the config.');
      return metrics.toResponse();
    }),
  );
}
