import type { McpClient } from '../source.js';
import type { ServerConnection } from './connection/server-connection.js';
import type { UpstreamSession } from './session/upstream-session.js';

/** Starts a command for a first call. The call waits until the process has listed its tools and received its roots. */
export class CommandStarter {
  /** The client whose call is starting the process, if the process is that client's alone and the client has roots. */
  rootsClient?: McpClient;
  private readonly ready = new WeakSet<UpstreamSession>();
  private readonly starting = new Map<ServerConnection, Promise<void>>();

  /** `main` is the connection that reads the lists. */
  constructor(private readonly main: ServerConnection) {}

  isReady({ session }: ServerConnection): boolean {
    return session !== undefined && this.ready.has(session);
  }

  /** `soleClient` is the caller, if the process is theirs alone. */
  start(connection: ServerConnection, soleClient: McpClient | undefined): Promise<void> {
    const starting =
      this.starting.get(connection) ??
      this.open(connection, soleClient).finally(() => this.starting.delete(connection));
    this.starting.set(connection, starting);
    return starting;
  }

  private async open(connection: ServerConnection, soleClient: McpClient | undefined): Promise<void> {
    const { main } = this;
    // The stored tools may be those of an earlier version, and a call must be checked against the one that it reaches.
    const listed = connection === main || main.hasListed ? undefined : main.openAndList().catch(() => {});
    this.rootsClient = soleClient?.capabilities.roots === undefined ? undefined : soleClient;
    try {
      connection.claim();
      let session = await connection.openAndList();
      // A process that was started for a list may have asked for roots before the client could be reached.
      if (!(await session.waitForRoots()) && this.rootsClient) {
        connection.disconnect();
        connection.claim();
        session = await connection.openAndList();
        await session.waitForRoots();
      }
      await listed;
      this.ready.add(session);
    } finally {
      this.rootsClient = undefined;
    }
  }
}
