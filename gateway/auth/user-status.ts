import { MESSAGES_MISSED } from '../kernel/bus.js';
import { GatewayError } from '../kernel/errors.js';
import type { Runtime } from '../runtime.js';
import type { UserRecord } from '../store/store.js';
import { USER_CHANGED } from '../store/topics.js';
import type { Principal } from './principal.js';

const MAX_REMEMBERED = 100_000;
/** How exact `seenAt` is. */
const NOTE_EVERY_MS = 60 * 60_000;

interface Admission {
  readonly until: number;
  readonly checked: Promise<void>;
  isPassed?: boolean;
}

/** An admin may set a user up before their first sign-in, but only that sign-in shows whose user they are. */
function wasSetUpByAnotherOrg(record: UserRecord | undefined, { org, token }: Principal): boolean {
  if (!record || record.seenAt !== null || record.org === null) return false;
  // A token from the command line need not name its user's org.
  return org === undefined ? !token : org !== record.org;
}

/** Notes who has signed in, and keeps out those who are disabled. */
export class Roster {
  private readonly admissions = new Map<string, Admission>();

  constructor(private readonly runtime: Runtime) {
    runtime.bus.subscribe(USER_CHANGED, ({ user }) => void this.admissions.delete(user));
    runtime.bus.subscribe(MESSAGES_MISSED, () => this.admissions.clear());
  }

  /** Returns nothing for a user who is known to be allowed, as on nearly every request. */
  admit(principal: Principal): Promise<void> | undefined {
    const { user } = principal;
    const known = this.admissions.get(user);
    if (known && known.until > Date.now()) {
      return known.isPassed ? undefined : known.checked;
    }
    const admission: Admission = { until: Date.now() + NOTE_EVERY_MS, checked: this.check(principal) };
    if (this.admissions.size >= MAX_REMEMBERED) this.admissions.clear();
    this.admissions.set(user, admission);
    return admission.checked.then(
      () => {
        admission.isPassed = true;
      },
      (error: unknown) => {
        if (this.admissions.get(user) === admission) this.admissions.delete(user);
        throw error;
      },
    );
  }

  private async check(principal: Principal): Promise<void> {
    const { store } = this.runtime;
    const { user, org } = principal;
    let record = await store.users.find(user);
    if (wasSetUpByAnotherOrg(record, principal)) {
      await store.users.erase(user);
      record = undefined;
    }
    if (record?.disabled) throw new GatewayError('user_disabled', 'An administrator has disabled your account.');
    const seenAt = record?.seenAt ?? undefined;
    if (Date.now() - (seenAt ?? 0) < NOTE_EVERY_MS) return;
    // Only the first sign-in says whose user this is, or any org that let them in could export and delete them.
    const joins = seenAt === undefined && org !== undefined;
    // A database that takes no writes need not keep users from reading.
    const noted = store.users.put(user, { seenAt: Date.now(), ...(joins && { org }) });
    this.runtime.inBackground('Noting a sign-in', noted);
    await noted.catch(() => {});
  }
}
