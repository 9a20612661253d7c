import type { ActivityCounts, ActivityFilter, ActivityPage } from '../../../core/activity-wire.js';
import type { ActivityClient } from '../../client/activity.js';
import type { Subscription } from '../../client/event-stream.js';
import { Refresher } from './refresher.js';

export interface FeedQuery {
  /** Called for each request, since "the last hour" moves. */
  filter(): ActivityFilter;
  pageSize(): number;
}

/** One user's view of the record. It is replaced when the user changes, so a late response cannot reach the next user. */
export class Feed {
  readonly page: Refresher<ActivityPage>;
  readonly counts: Refresher<ActivityCounts>;
  /** The `before` of each page after the first, up to the one that is shown. */
  readonly cursors: string[] = [];
  isPaused = false;
  /** Whether the stream is open. */
  isLive = false;
  readonly #onChange: () => void;
  #stream?: Subscription;

  constructor(
    readonly client: ActivityClient,
    query: FeedQuery,
    onChange: () => void,
  ) {
    this.#onChange = onChange;
    const listed = () => ({ ...query.filter(), limit: query.pageSize(), before: this.cursors.at(-1) });
    this.page = new Refresher((signal) => client.listActivity({ ...listed(), signal }), onChange);
    this.counts = new Refresher((signal) => client.countActivity({ ...query.filter(), signal }), onChange);
  }

  /** From the first page. */
  reload(): void {
    this.cursors.length = 0;
    void this.page.now();
    void this.counts.now();
  }

  turnPage(direction: 'older' | 'newer'): void {
    const next = this.page.value?.next;
    if (direction === 'newer' ? this.cursors.length === 0 : !next || next === this.cursors.at(-1)) return;
    if (direction === 'newer') this.cursors.pop();
    else this.cursors.push(next as string);
    void this.page.now();
  }

  /** A browser has few connections for each origin, so the stream is open only while someone can see the element. */
  watch(isSeen: boolean): void {
    const isWanted = isSeen && !this.isPaused && this.cursors.length === 0;
    if (isWanted === (this.#stream !== undefined)) return;
    this.#stream?.close();
    this.#stream = undefined;
    this.#setLive(false);
    if (!isWanted) return;
    const refresh = (): void => {
      this.page.soon();
      this.counts.soon();
    };
    this.#stream = this.client.watchActivity({
      open: () => {
        this.#setLive(true);
        refresh();
      },
      error: () => this.#setLive(false),
      recorded: refresh,
    });
  }

  close(): void {
    this.watch(false);
    this.page.stop();
    this.counts.stop();
  }

  #setLive(isLive: boolean): void {
    if (isLive === this.isLive) return;
    this.isLive = isLive;
    // Not during the update that closed the stream.
    queueMicrotask(this.#onChange);
  }
}
