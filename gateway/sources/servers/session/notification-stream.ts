import { settlesWithin } from '../../../kernel/timing.js';
import { Cancellation } from '../../cancellation.js';
import { RetryTimer } from '../retry-timer.js';

/** Some servers send no headers until their first event. */
const OPEN_WAIT_MS = 1000;

interface NotificationStream {
  /** Opens the stream. Resolves when it has ended, to whether it is worth opening again. */
  open(onOpen: () => void, attempt: Cancellation): Promise<boolean>;
  /** The stream broke or opened late, so something may have been missed, or the server may be gone. */
  onInterrupted(): void;
  readonly cancellation: Cancellation;
}

/**
 * Keeps open the stream on which a server sends messages between requests. Resolves once it is first open, refused or
 * slow, so that a change caused by the very first call is not missed.
 */
export async function keepListening({ open, onInterrupted, cancellation }: NotificationStream): Promise<void> {
  if (cancellation.isCancelled) return;
  let isWaitOver = false;
  let hasWorked = false;
  // Each attempt has its own, because a cancellation keeps every listener that it was ever given.
  let attempt: Cancellation;
  const retries = new RetryTimer(() => void run());
  const run = async (onOpen?: () => void): Promise<void> => {
    let isOpen = false;
    attempt = new Cancellation();
    const mayRetry = await open(() => {
      if (isWaitOver) onInterrupted();
      hasWorked = isOpen = true;
      retries.noteSuccess();
      onOpen?.();
    }, attempt);
    if (cancellation.isCancelled) return;
    if (hasWorked && !isOpen) onInterrupted();
    if (mayRetry) retries.noteFailure();
  };
  const firstAttempt = new Promise<void>((resolve) => void run(resolve).then(resolve));
  cancellation.onCancel(() => {
    attempt.cancel();
    retries.reset();
  });
  await settlesWithin(firstAttempt, OPEN_WAIT_MS);
  isWaitOver = true;
}
