import type { ViewPatch, ViewSnapshot } from '../../../core/view-wire.js';
import type { EventStream } from '../../http/event-stream.js';
import { repeat } from '../../kernel/timing.js';
import type { Runtime } from '../../runtime.js';
import { UI_LIMITS } from './limits.js';
import type { UiRequest, ViewChange } from './requests.js';
import { UI_CHANGED } from './topics.js';

/** A replica with an open page asks for a snapshot at every heartbeat, which renews its lease. */
const HEARTBEATS_PER_LEASE = 3;

type GetSnapshot = (request: UiRequest<'look'>) => Promise<ViewSnapshot | null>;

interface Viewer {
  readonly user: string;
  readonly session: string;
  readonly stream: EventStream;
  /** The version that its page has. */
  has?: { life: string; revision: number };
  /** Changes that arrived while a snapshot was being fetched. */
  buffered?: ViewChange[];
}

/** The open pages on this replica. Each gets a snapshot, then patches, and a new snapshot if it would miss one. */
export class Viewers {
  private readonly byUser = new Map<string, Set<Viewer>>();
  /** Until when a user has a page open on another replica. Without one, patches stay off the bus. */
  private readonly leases = new Map<string, number>();
  readonly stop: () => void;

  constructor(
    private readonly runtime: Pick<Runtime, 'config' | 'bus' | 'inBackground'>,
    private readonly getSnapshot: GetSnapshot,
  ) {
    runtime.bus.subscribe(UI_CHANGED, (change) => this.deliver(change));
    // Asking for a snapshot also keeps the session from going idle, and notices when its replica is gone.
    this.stop = repeat(
      () => runtime.config.limits.heartbeatMs,
      () => {
        for (const [user, until] of this.leases) if (until < Date.now()) this.leases.delete(user);
        for (const viewers of this.byUser.values()) for (const viewer of viewers) void this.catchUp(viewer, viewer.has);
      },
    );
  }

  add(user: string, session: string, stream: EventStream): void {
    const viewer = { user, session, stream };
    const viewers = this.byUser.get(user) ?? new Set();
    this.byUser.set(user, viewers.add(viewer));
    // A whole snapshot may be waiting to be read when the next patch comes.
    stream.maxBacklogBytes = 4 * UI_LIMITS.shownBytes;
    stream.onClose(() => {
      viewers.delete(viewer);
      if (viewers.size === 0) this.byUser.delete(user);
    });
    void this.catchUp(viewer);
  }

  renewRemoteLease(user: string): void {
    this.leases.set(user, Date.now() + HEARTBEATS_PER_LEASE * this.runtime.config.limits.heartbeatMs);
  }

  /** For a change to a session that this replica holds. */
  announce(change: ViewChange): void {
    const { runtime } = this;
    if (change.patch && !this.leases.has(change.user)) this.deliver(change);
    else runtime.inBackground('Publishing a view change', runtime.bus.publish(UI_CHANGED, change));
  }

  private deliver(change: ViewChange): void {
    for (const viewer of this.byUser.get(change.user) ?? []) {
      if (viewer.session === change.session) this.deliverTo(viewer, change);
    }
  }

  private deliverTo(viewer: Viewer, change: ViewChange): void {
    const { has, buffered } = viewer;
    const { patch } = change;
    if (buffered) buffered.push(change);
    else if (!patch || patch.life !== has?.life || patch.revision > has.revision + 1) void this.catchUp(viewer);
    else if (patch.revision > has.revision) this.send(viewer, 'patch', patch);
  }

  private send(viewer: Viewer, event: 'patch' | 'snapshot', patch: ViewPatch): void {
    viewer.has = { life: patch.life, revision: patch.revision };
    viewer.stream.send(event, JSON.stringify(patch));
  }

  private async catchUp(viewer: Viewer, has?: Viewer['has']): Promise<void> {
    if (viewer.buffered) return;
    const buffered: ViewChange[] = [];
    viewer.buffered = buffered;
    try {
      const snapshot = await this.getSnapshot({ kind: 'look', user: viewer.user, session: viewer.session, has });
      if (snapshot) this.send(viewer, 'snapshot', snapshot);
    } catch {
      // The page says that it is offline, and connects again.
      return viewer.stream.close();
    }
    viewer.buffered = undefined;
    for (const change of buffered) this.deliverTo(viewer, change);
  }
}
