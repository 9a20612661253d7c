import type { Services } from '../services.js';

/** Ends the streams and calls of users who have been disabled or deleted, on whichever replica that was done. */
export function evictDisabledUsers({ runtime, streams, calls }: Services): void {
  async function review(user: string): Promise<void> {
    const record = await runtime.store.users.find(user);
    if (record && !record.disabled) return;
    streams.closeWhere((principal) => principal.user === user);
    calls.cancelFor(user);
  }
  async function reviewAll(): Promise<void> {
    for (const user of streams.users) await review(user);
  }
  runtime.bus.subscribe('userChanged', ({ user }) => review(user));
  runtime.bus.subscribe('missed', () => runtime.inBackground('Looking for disabled users', reviewAll()));
}
