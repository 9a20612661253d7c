import { type Choices, NO_CHOICES } from '../../../core/choices.js';
import type { SwitchSet } from './switch-set.js';

/** How many of a user's profiles stay in memory though no request or stream holds them. */
const KEPT = 64;

/** What is known of one of a user's own sets of switches. A name that has no profile has a slot too. */
export class Slot implements SwitchSet {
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
  private readonly slots = new Map<string, WeakRef<Slot>>();
  private readonly newest: Slot[] = [];
  private added = 0;

  find(name: string): Slot | undefined {
    return this.slots.get(name)?.deref();
  }

  add(name: string): Slot {
    const slot = new Slot(name);
    this.slots.set(name, new WeakRef(slot));
    this.newest[this.added++ % KEPT] = slot;
    if (this.added % KEPT === 0) for (const [key, held] of this.slots) if (!held.deref()) this.slots.delete(key);
    return slot;
  }

  all(): Slot[] {
    return [...this.slots.values()].flatMap((held) => held.deref() ?? []);
  }
}
