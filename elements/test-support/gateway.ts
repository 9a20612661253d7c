import { executeServerCommand } from '@web/test-runner-commands';
import { createClient } from '../client/index.js';

interface UserOptions {
  scopes?: string[];
  /** `docs`: a working and a broken server. `everything`: the official reference server. `unlisted`: refuses this page. */
  kind?: 'docs' | 'everything' | 'unlisted';
}

/** A user of a real gateway whom no other test has touched. */
export async function newUser({ scopes = ['read', 'switch', 'call', 'manage'], kind = 'docs' }: UserOptions = {}) {
  const user = crypto.randomUUID();
  const ask = <Answer = Record<string, string>>(payload: object): Promise<Answer> =>
    executeServerCommand('toolbay', { kind, origin, ...payload });
  const { gateway, token, serverUrl } = await ask({ action: 'signIn', user, scopes });
  // With a token of its own, so that faults and counts concern the elements alone.
  const elsewhere = await ask({ action: 'signIn', user, scopes: ['approve', 'read', 'switch', 'call', 'manage'] });
  return {
    gateway: gateway,
    token: token,
    serverUrl: serverUrl,
    /** The same user, somewhere else. */
    client: createClient({ gateway, token: elsewhere.token }),
    fault: (fault: 'offline' | 'hold' | 'none') => ask({ action: 'fault', token, fault }),
    /** What the elements have asked for, such as `GET /api/tools`, and how many requests are still open. */
    traffic: (): Promise<{ requests: string[]; open: number }> => ask({ action: 'traffic', token }),
  };
}
