import { matchesPattern } from '../../../core/patterns.js';
import type { Group, ServerProcess } from '../../../core/wire.js';
import type { ConnectedClient } from '../connected-client.js';

/** What a server needs of a `ClientCopy`. */
interface Copy {
  readonly name: string;
  readonly client: ConnectedClient;
  readonly processes: ServerProcess[];
  describe(): Group;
  reconnect(): Promise<void>;
  reloadCredential(user: string): Promise<void>;
}

/** The copies that connected clients have of one server. */
export class ClientCopies extends Set<Copy> {
  get processes(): ServerProcess[] {
    return [...this].flatMap(({ processes }) => processes);
  }

  /** Those of one user's clients, or of all. */
  of(user?: string): Copy[] {
    return [...this].filter(({ client }) => user === undefined || client.user === user);
  }

  /** One sentence for each of the user's windows whose rules deny the whole server. */
  denialsFor(user: string): string[] {
    const denials = this.of(user).flatMap(({ name, client: { window, rules } }) =>
      rules
        .filter(
          ({ server, tools = ['*'], action }) =>
            action === 'deny' && tools.includes('*') && matchesPattern(server, name),
        )
        .map(({ reason }) => `Off in ${window?.project}: ${reason}`),
    );
    return [...new Set(denials)];
  }

  /** A failure in any of the user's windows is shown as the server's status, even if it works elsewhere. */
  failureFor(user: string): Pick<Group, 'status' | 'error'> | undefined {
    for (const copy of this.of(user)) {
      const { status, error } = copy.describe();
      const folder = copy.client.window?.project;
      if (error) return { status, error: folder === undefined ? error : `In ${folder}: ${error}` };
    }
    return undefined;
  }
}
