import type { Subscription } from '../client/event-stream.js';
import type { GetToken } from '../client/transport.js';
import type { ViewHandlers, ViewLink } from '../client/view-link.js';
import type { ConnectionKey, FromTab, FromWorker } from './worker-messages.js';

interface Tab {
  key: ConnectionKey;
  getToken: GetToken;
  currentPath(): string;
  /** For when the worker cannot run. */
  own: ViewLink;
}

/** Watches a session on the one connection that all of its tabs share. */
export function watchThroughWorker({ key, getToken, currentPath, own }: Tab, handlers: ViewHandlers): Subscription {
  // Locks, by which the worker learns that a tab is gone, need a secure context.
  if (!navigator.locks) return own.watch(handlers);
  const worker = new SharedWorker(new URL('elements/view-worker.js', key.gateway), {
    type: 'module',
    name: JSON.stringify(key),
  });
  const post = (message: FromTab): void => worker.port.postMessage(message);
  let fallback: Subscription | undefined;
  let releaseLock: (() => void) | undefined;

  worker.onerror = () => {
    fallback ??= own.watch(handlers);
  };
  worker.port.onmessage = async ({ data }: MessageEvent<FromWorker>) => {
    if (data.kind === 'snapshot') handlers.snapshot(data.snapshot);
    else if (data.kind === 'patch') handlers.patch(data.patch);
    else if (data.kind === 'error') handlers.error(Object.assign(new Error(), data.error));
    else if (data.kind === 'token') post({ kind: 'token', token: await getToken({ refresh: data.refresh }) });
    // A browser keeps a tab that has a history. That one stays live.
    else if (data.path === currentPath()) window.close();
  };

  const lock = `toolbay-view ${crypto.randomUUID()}`;
  const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  void navigator.locks.request(lock, () => {
    post({ kind: 'join', lock, replaces: arrival?.type === 'navigate' ? currentPath() : undefined });
    return new Promise<void>((resolve) => {
      releaseLock = resolve;
    });
  });
  return {
    close() {
      releaseLock?.();
      fallback?.close();
      worker.port.close();
    },
    retry: () => (fallback ? fallback.retry() : post({ kind: 'retry' })),
  };
}
