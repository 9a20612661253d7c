import type { Socket } from 'node:net';
import type { Hono } from 'hono';
import { exchangeTicket, TICKET_MINUTES } from '../auth/browser-sessions.js';
import { NO_CREDENTIAL } from '../auth/local-callers.js';
import { isAnotherUser } from '../auth/peer-user.js';
import { bearerTokenOf } from '../auth/principal.js';
import { UNCACHED } from '../auth/protected-resource.js';
import { signedInUrlOf } from '../auth/public-url.js';
import { GatewayError } from '../kernel/errors.js';
import type { Runtime } from '../runtime.js';
import type { LocalKey } from '../store/encryption/local-key.js';
import type { RequestGuard } from './request-guard.js';

/** The open routes of a gateway that has a key. */
export function addLocalRoutes(
  app: Hono,
  guard: RequestGuard,
  runtime: Pick<Runtime, 'config' | 'localKey' | 'listenUrl'>,
  key: LocalKey,
): void {
  app.get(
    '/oauth/console',
    guard.open((c) => c.json({ local: true, keyed: true, home: signedInUrlOf(runtime) }, 200, UNCACHED)),
  );
  app.post(
    '/oauth/console',
    guard.open(async (c) => {
      const socket: Socket | undefined = c.env?.incoming?.socket;
      // Other users can read a link on the browser's command line, and be quicker than the browser. With a public
      // address there may be a proxy in between, which runs as a user of its own.
      if (socket && runtime.config.publicUrl === undefined && (await isAnotherUser(socket))) {
        throw new GatewayError('forbidden', 'That link works only for the user of this machine who runs the gateway.');
      }
      const session = exchangeTicket(key, bearerTokenOf(c.req.raw) ?? '');
      if (session) return c.json(session, 200, UNCACHED);
      const detail = `That link has been used, or is more than ${TICKET_MINUTES} minutes old.`;
      throw new GatewayError('unauthenticated', detail);
    }),
  );
  // An MCP client takes a 401 for a call to OAuth. It tries to register here, and shows this answer, not the 401's.
  app.post(
    '/register',
    guard.open((c) => c.json({ error: 'invalid_request', error_description: NO_CREDENTIAL }, 400)),
  );
}
