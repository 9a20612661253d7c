import type { Hono } from 'hono';
import { type ConfigOptions, normaliseOptions } from './config/normalise.js';
import type { Extensions } from './extensions.js';
import { openGateway } from './open-gateway.js';
import { checkProviders } from './sources/custom/checks.js';

/** The config's keys, and what only a program can give. */
export interface GatewayOptions extends ConfigOptions, Extensions {}

export interface Gateway {
  /** Serve its `fetch`, or mount it under any path with `yourApp.route('/toolbay', app)`. */
  readonly app: Hono;
  /** Lets running calls finish, then ends streams, servers' sessions and child processes, and closes the store. */
  close(): Promise<void>;
}

/**
 * Starts a gateway. It does not wait for servers, which connect in the background.
 *
 * @example
 * const { app, close } = await createGateway({ auth: { secret }, mcpServers: { docs: { url } } });
 */
export async function createGateway(options: GatewayOptions): Promise<Gateway> {
  const { tools, hooks, sources = [], authenticate, log, ...rest } = options ?? {};
  if (authenticate !== undefined && typeof authenticate !== 'function') {
    throw new TypeError('createGateway: authenticate must be a function of the request.');
  }
  if (hooks !== undefined && !(Array.isArray(hooks) && hooks.every((hook) => typeof hook === 'function'))) {
    throw new TypeError('createGateway: hooks must be a list of functions (call, next).');
  }
  if (authenticate && rest.local) {
    throw new TypeError('createGateway: local mode has one user and no sign-in. Remove "local" or "authenticate".');
  }
  if (!authenticate && !rest.local && !rest.auth?.secret && !rest.auth?.issuer) {
    throw new TypeError(
      'createGateway: say who may call, with auth: { secret } or { issuer, audience }, authenticate(request), or local: true.',
    );
  }
  const config = normaliseOptions(rest, checkProviders(sources));
  const { app, close } = await openGateway(config, { tools, hooks, sources, authenticate, log });
  return { app, close };
}
