import { type Choices, NO_CHOICES } from '../../../core/choices.js';
import type { SwitchSet } from './switch-set.js';

/** How many of a user's profiles stay in memory though no request or stream holds them. */
const KEPT = 64;

/** What is known of one of a user's own sets of switches. A name that has no profile has an entry too. */
export class CachedProfile implements SwitchSet {
  readonly owner = 'user';
  choices: Choices = NO_CHOICES;
  exists = false;
  /** The user's revision when it was read, and -1 before that. */
  readAt = -1;

  constructor(readonly name: string) {}
}

/**
 * The profiles of one user that are in use, out of what may be thousands. One that any view still holds is found
 * here, and so is kept current, for exactly as long as that view lives.
 */
export class ProfileCache {
  private readonly entries = new Map<string, WeakRef<CachedProfile>>();
  private readonly newest: CachedProfile[] = [];
  private added = 0;

  find(name: string): CachedProfile | undefined {
    return this.entries.get(name)?.deref();
  }

  add(name: string): CachedProfile {
    const cached = new CachedProfile(name);
    this.entries.set(name, new WeakRef(cached));
    this.newest[this.added++ % KEPT] = cached;
    if (this.added % KEPT === 0) for (const [key, ref] of this.entries) if (!ref.deref()) this.entries.delete(key);
    return cached;
  }

  all(): CachedProfile[] {
    return [...this.entries.values()].flatMap((ref) => ref.deref() ?? []);
  }
}
