import { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Context } from 'hono';
import { repeat } from '../kernel/timing.js';
import type { Runtime } from '../runtime.js';

/** A minute by default, which is also what nginx allows a reader. */
const STALLED_HEARTBEATS = 4;

/** The connection that a response has to itself. There is none under HTTP/2, or without Node's own server. */
export function connectionOf(c: Context): Socket | undefined {
  const outgoing = (c.env as { outgoing?: unknown } | undefined)?.outgoing;
  return outgoing instanceof ServerResponse ? (outgoing.socket ?? undefined) : undefined;
}

/**
 * Hangs up on clients that have stopped reading, whose unread responses would otherwise be held for ever.
 *
 * Node's socket timeout tells a slow reader from a stalled one, even within one large write. It is set only while a
 * socket has unsent bytes, because a long call may be silent and the server may be an embedding app's. Node looks for
 * progress once in each timeout, so it hangs up after between one and two of them.
 */
export class StalledReaders {
  /** Each connection, and while our timeout is set, its length and the one that it replaced. */
  private readonly sockets = new Map<Socket, { ours: number; previous: number } | undefined>();
  readonly stop: () => void;

  constructor(runtime: Pick<Runtime, 'config'>) {
    const heartbeatMs = (): number => runtime.config.limits.heartbeatMs;
    this.stop = repeat(heartbeatMs, () =>
      this.updateTimeouts(Math.min(heartbeatMs() * STALLED_HEARTBEATS, 2 ** 31 - 1)),
    );
  }

  /** Costs something only at a connection's first request. */
  watch(c: Context): void {
    const socket = connectionOf(c);
    if (!socket || socket.destroyed || this.sockets.has(socket)) return;
    this.sockets.set(socket, undefined);
    socket.once('close', () => this.sockets.delete(socket));
    socket.on('timeout', () => this.sockets.get(socket) && socket.writableLength > 0 && socket.destroy());
  }

  private updateTimeouts(timeoutMs: number): void {
    for (const [socket, timeouts] of this.sockets) {
      // Between two requests, Node's server sets a timeout of its own.
      const isOurs = timeouts !== undefined && socket.timeout === timeouts.ours;
      if (socket.writableLength === 0) {
        if (isOurs) socket.setTimeout(timeouts.previous);
        this.sockets.set(socket, undefined);
      } else if (!isOurs) {
        this.sockets.set(socket, { ours: timeoutMs, previous: socket.timeout ?? 0 });
        socket.setTimeout(timeoutMs);
      }
    }
  }
}
