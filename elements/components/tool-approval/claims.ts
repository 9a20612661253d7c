// A chat shows the approvals of its own calls, and an inbox on the same page leaves those to it. They use events
// on the document, because the two may come from different bundles.
import type { ReactiveController, ReactiveElement } from 'lit';
import type { Approval } from '../../../core/approval-wire.js';

const QUERY_EVENT = 'toolbay-approval-claim';
const CHANGE_EVENT = 'toolbay-approval-claims-change';

export function claimApprovals(isShown: (approval: Approval) => boolean, signal: AbortSignal): void {
  const answer = (event: Event): void => {
    if (isShown((event as CustomEvent<Approval>).detail)) event.preventDefault();
  };
  document.addEventListener(QUERY_EVENT, answer, { signal });
  signal.addEventListener('abort', () => queueMicrotask(notifyClaimsChanged));
}

export function notifyClaimsChanged(): void {
  document.dispatchEvent(new Event(CHANGE_EVENT));
}

/** The inbox's side. */
export class Claims implements ReactiveController {
  readonly #update: () => void;

  constructor(host: ReactiveElement) {
    this.#update = () => host.requestUpdate();
    host.addController(this);
  }

  has(approval: Approval): boolean {
    return !document.dispatchEvent(new CustomEvent(QUERY_EVENT, { detail: approval, cancelable: true }));
  }

  hostConnected(): void {
    document.addEventListener(CHANGE_EVENT, this.#update);
  }

  hostDisconnected(): void {
    document.removeEventListener(CHANGE_EVENT, this.#update);
  }
}
