import { GatewayError } from '../kernel/errors.js';

export const cancelledError = (): GatewayError => new GatewayError('cancelled', 'The call was cancelled.');

/** Says that a caller gave up. Every call has one, and an `AbortController` costs too much for that. */
export class Cancellation {
  private listeners?: (() => void)[];
  private controller?: AbortController;
  isCancelled = false;

  get signal(): AbortSignal {
    if (!this.controller) {
      const controller = new AbortController();
      this.controller = controller;
      this.onCancel(() => controller.abort());
    }
    return this.controller.signal;
  }

  onCancel(listener: () => void): void {
    if (this.isCancelled) listener();
    else if (this.listeners) this.listeners.push(listener);
    else this.listeners = [listener];
  }

  /** Rejects as soon as this is cancelled. The work goes on. */
  race<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      work.then(resolve, reject);
      this.onCancel(() => reject(cancelledError()));
    });
  }

  cancel(): void {
    this.isCancelled = true;
    for (const listener of this.listeners?.splice(0) ?? []) listener();
  }
}
