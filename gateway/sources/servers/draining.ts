import { finishAll } from '../../kernel/bus.js';
import type { Runtime } from '../../runtime.js';

interface Closable {
  /** Waits for the calls in flight, or with `force` cuts them off. It may be called again. */
  close(force: boolean): Promise<void>;
}

/** Things that were replaced or removed and are finishing their calls. They are tracked so that a shutdown ends them. */
export class Draining {
  private readonly items = new Set<Closable>();

  constructor(private readonly runtime: Pick<Runtime, 'inBackground'>) {}

  /** Starts closing it in the background. */
  add(item: Closable, force = false): void {
    if (this.items.has(item)) return;
    this.items.add(item);
    const closed = item.close(force).finally(() => this.items.delete(item));
    this.runtime.inBackground('Closing a connection to a server', closed);
  }

  /** Closes `live`, and all that is still draining. */
  closeAll(force: boolean, live: readonly Closable[] = []): Promise<void> {
    return finishAll([...live, ...this.items].map((item) => item.close(force)));
  }
}
