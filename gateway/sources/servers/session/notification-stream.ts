import { retryDelay } from '../../../../core/retry-delay.js';
import { pause, settlesWithin } from '../../../kernel/timing.js';
import { Cancellation } from '../../cancellation.js';

/** Some servers send no headers until their first event. */
const OPEN_WAIT_MS = 1000;
const HEALTHY_AFTER_MS = 10_000;

interface NotificationStream {
  /** Opens the stream. Resolves when it has ended, to whether it is worth opening again. */
  open(onOpen: () => void, attempt: Cancellation): Promise<boolean>;
  /** The stream broke, so something may have been missed, or the server may be gone. */
  onInterrupted(): void;
  readonly cancellation: Cancellation;
}

/**
 * Keeps open the stream on which a server sends messages between requests. Resolves once it is first open, refused or
 * slow, so that a change caused by the very first call is not missed.
 */
export async function keepListening({ open, onInterrupted, cancellation }: NotificationStream): Promise<void> {
  let endWait: () => void = () => {};
  const firstOpen = new Promise<void>((resolve) => {
    endWait = resolve;
  });
  // Each attempt has its own, because a cancellation keeps every listener that it was ever given.
  let attempt: Cancellation | undefined;
  cancellation.onCancel(() => attempt?.cancel());
  const run = async (): Promise<void> => {
    let hasWorked = false;
    for (let failures = 0; !cancellation.isCancelled; failures++) {
      const startedAt = Date.now();
      let isOpen = false;
      attempt = new Cancellation();
      const mayRetry = await open(() => {
        if (hasWorked) onInterrupted();
        hasWorked = isOpen = true;
        endWait();
      }, attempt);
      endWait();
      if (cancellation.isCancelled) return;
      if (hasWorked && !isOpen) onInterrupted();
      if (!mayRetry) return;
      if (isOpen && Date.now() - startedAt > HEALTHY_AFTER_MS) failures = 0;
      await pause(retryDelay(failures));
    }
  };
  void run();
  await settlesWithin(firstOpen, OPEN_WAIT_MS);
}
