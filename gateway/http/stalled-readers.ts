import { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Context } from 'hono';
import { repeat } from '../kernel/timing.js';
import type { Runtime } from '../runtime.js';

/** A minute by default, which is also what nginx allows a reader. */
const STALLED_BEATS = 4;

/** The connection that a response has to itself. There is none under HTTP/2, or without Node's own server. */
export function connectionOf(c: Context): Socket | undefined {
  const outgoing = (c.env as { outgoing?: unknown } | undefined)?.outgoing;
  return outgoing instanceof ServerResponse ? (outgoing.socket ?? undefined) : undefined;
}

/** Moves whenever the reader takes anything. Only the handle knows how far one large write has come. */
function bytesTaken(socket: Socket): number {
  return socket.bytesWritten - ((socket as { _handle?: { writeQueueSize?: number } })._handle?.writeQueueSize ?? 0);
}

/** Hangs up on clients that have stopped reading, whose unread answers would otherwise be held for ever. */
export class StalledReaders {
  private readonly watched = new Map<Socket, { taken: number; beats: number }>();
  readonly stop: () => void;

  constructor(runtime: Pick<Runtime, 'config'>) {
    this.stop = repeat(
      () => runtime.config.limits.heartbeatMs,
      () => this.beat(),
    );
  }

  /** Costs something only at a connection's first request. */
  watch(c: Context): void {
    const socket = connectionOf(c);
    if (!socket || socket.destroyed || this.watched.has(socket)) return;
    this.watched.set(socket, { taken: 0, beats: 0 });
    socket.once('close', () => this.watched.delete(socket));
  }

  private beat(): void {
    for (const [socket, seen] of this.watched) {
      const taken = bytesTaken(socket);
      seen.beats = socket.writableLength > 0 && taken === seen.taken ? seen.beats + 1 : 0;
      seen.taken = taken;
      if (seen.beats >= STALLED_BEATS) socket.destroy();
    }
  }
}
