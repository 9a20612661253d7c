import type { ReactiveController, ReactiveElement } from 'lit';
import type { Approval } from '../../../core/approval-wire.js';
import { claimApprovals, notifyClaimsChanged } from '../tool-approval/claims.js';
import type { Chat } from './chat.js';

/** Keeps the page's `<tool-approval>` from showing an approval while the chat shows it. */
export class ShownApprovals implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #shownChat: () => Chat | undefined;
  /** A panel that closes hides its questions, and an inbox has to show them again. */
  readonly #sizes = new ResizeObserver(notifyClaimsChanged);
  #claiming?: AbortController;
  #wasAsking = false;

  constructor(host: ReactiveElement, shownChat: () => Chat | undefined) {
    this.#host = host;
    this.#shownChat = shownChat;
    host.addController(this);
  }

  hostConnected(): void {
    this.#claiming = new AbortController();
    claimApprovals((approval) => this.#shows(approval), this.#claiming.signal);
    this.#sizes.observe(this.#host);
  }

  hostDisconnected(): void {
    this.#claiming?.abort();
    this.#sizes.disconnect();
  }

  hostUpdated(): void {
    const isAsking = !!this.#shownChat()?.questions.size;
    if (isAsking || this.#wasAsking) notifyClaimsChanged();
    this.#wasAsking = isAsking;
  }

  #shows({ id }: Approval): boolean {
    const questions = [...(this.#shownChat()?.questions ?? [])];
    const isAsked = questions.some(({ request }) => request.kind === 'approval' && request.approval === id);
    return isAsked && this.#host.checkVisibility();
  }
}
