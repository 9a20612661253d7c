import type { AccessControl } from '../../auth/access.js';
import type { Principal } from '../../auth/principal.js';
import type { RunningCalls } from '../../calls/running-calls.js';
import type { Streams } from '../../http/streams.js';
import { MESSAGES_MISSED } from '../../kernel/bus.js';
import { repeat } from '../../kernel/timing.js';
import type { Runtime } from '../../runtime.js';
import { TOKEN_REVOKED, USER_CHANGED } from '../../store/topics.js';
import type { Feature } from '../feature.js';

/**
 * Ends the streams, calls and model requests of revoked tokens, and of users who have been disabled or deleted, on
 * whichever replica that was done, and the streams of keys that the OpenID provider has withdrawn.
 */
export function createRevocation(
  runtime: Pick<Runtime, 'config' | 'store' | 'bus' | 'inBackground'>,
  access: AccessControl,
  streams: Streams,
  calls: RunningCalls,
): Feature {
  const { bus, store } = runtime;
  const present = (): Principal[] => [...streams.principals, ...calls.callers];

  function evict(applies: (caller: Principal) => boolean): void {
    streams.closeWhere(applies);
    calls.cancelWhere(applies);
  }
  async function reviewUser(user: string): Promise<void> {
    const record = await store.users.find(user);
    if (!record || record.disabled) evict((caller) => caller.user === user);
  }
  async function reviewUsers(): Promise<void> {
    // Local mode keeps no record of its user.
    if (runtime.config.local) return;
    for (const user of new Set(present().map(({ user }) => user))) await reviewUser(user);
  }
  async function reviewTokens(): Promise<void> {
    for (const hash of new Set(present().flatMap(({ token }) => token?.hash ?? []))) {
      if (!(await store.tokens.find(hash))) evict(({ token }) => token?.hash === hash);
    }
  }
  async function reviewKeys(): Promise<void> {
    const { provider } = access;
    if (!provider) return;
    const signers = new Set(streams.principals.flatMap(({ signer }) => signer ?? []));
    await Promise.all(
      [...signers].map(async (signer) => {
        if (await provider.hasWithdrawn(signer)) streams.closeWhere((holder) => holder.signer === signer);
      }),
    );
  }

  bus.subscribe(TOKEN_REVOKED, ({ id }) => evict(({ token }) => token?.id === id));
  bus.subscribe(USER_CHANGED, ({ user }) => reviewUser(user));
  bus.subscribe(MESSAGES_MISSED, () => runtime.inBackground('Looking for disabled users', reviewUsers()));
  // The command line revokes tokens, and the provider withdraws keys, with no message on the bus.
  const close = repeat(
    () => runtime.config.limits.heartbeatMs,
    () => {
      runtime.inBackground('Looking for revoked tokens', reviewTokens());
      // Not waited for at shutdown: it uses no store, and the provider may be slow.
      void reviewKeys();
    },
  );
  return { close };
}
