import { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Context } from 'hono';
import { repeat } from '../kernel/timing.js';
import type { Runtime } from '../runtime.js';

/** A minute by default, which is also what nginx allows a reader. */
const STALLED_HEARTBEATS = 4;

interface Backlog {
  readonly timeoutMs: number;
  /** The socket's timeout before ours replaced it. */
  readonly previousMs: number;
  readonly bytesWritten: number;
  bytesRead: number;
  /** The heartbeats at which the client had sent more, while the same response stayed unsent. */
  strikes: number;
}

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
  /** Each connection, with a `Backlog` while it has unsent bytes. */
  private readonly sockets = new Map<Socket, Backlog | undefined>();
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
    for (const [socket, backlog] of this.sockets) {
      const { bytesRead, bytesWritten, timeout = 0 } = socket;
      // Between two requests, Node's server sets a timeout of its own.
      const isOurs = backlog !== undefined && timeout === backlog.timeoutMs;
      if (socket.writableLength === 0) {
        if (isOurs) socket.setTimeout(backlog.previousMs);
        this.sockets.set(socket, undefined);
      } else if (!isOurs || bytesWritten !== backlog.bytesWritten) {
        this.sockets.set(socket, {
          timeoutMs,
          previousMs: isOurs ? backlog.previousMs : timeout,
          bytesRead,
          bytesWritten,
          strikes: 0,
        });
        if (!isOurs) socket.setTimeout(timeoutMs);
      } else if (bytesRead > backlog.bytesRead) {
        // Incoming bytes restart Node's timeout, so a client could otherwise hold its response for ever.
        backlog.bytesRead = bytesRead;
        if (++backlog.strikes === STALLED_HEARTBEATS) socket.destroy();
      }
    }
  }
}
