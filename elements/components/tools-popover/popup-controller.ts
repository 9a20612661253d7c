import type { ReactiveController, ReactiveElement } from 'lit';

const PHONE = '(max-width: 540px)';
const GAP_PX = 6;
const EDGE_PX = 8;
/** With this much room under the trigger, the popover opens downwards even if there is more above. */
const ENOUGH_PX = 420;

/** Shows the host's `<dialog>` in the top layer while the host is open: beside its button, or as a modal sheet. */
export class PopupController implements ReactiveController {
  isSheet = false;

  readonly #host: ReactiveElement & { open: boolean };
  readonly #requestClose: () => void;
  #showing?: AbortController;
  #isAbove = false;

  constructor(host: ReactiveElement & { open: boolean }, requestClose: () => void) {
    this.#host = host;
    this.#requestClose = requestClose;
    host.addController(this);
  }

  /** Fixes the height of a popover above its trigger. Otherwise the search field would move as the list shrinks. */
  readonly holdHeight = (): void => {
    const dialog = this.#dialog;
    if (this.#isAbove && !this.isSheet) dialog.style.height ||= `${dialog.offsetHeight}px`;
  };

  hostUpdated(): void {
    const { open, isConnected } = this.#host;
    if (open && isConnected && !this.#showing) this.#show();
    if (open || !this.#showing) return;
    // Focus stays where the user has put it, if that is another control.
    const active = (this.#host.getRootNode() as Document).activeElement ?? document.activeElement;
    const returnFocus = this.#host.contains(active) || active?.matches('body, dialog');
    this.#hide();
    if (returnFocus) this.#host.focus({ preventScroll: true });
  }

  hostDisconnected(): void {
    if (this.#showing) this.#hide();
  }

  get #dialog(): HTMLDialogElement {
    return this.#host.renderRoot.querySelector('dialog') as HTMLDialogElement;
  }

  #show(): void {
    const host = this.#host;
    const dialog = this.#dialog;
    const phone = matchMedia(PHONE);
    this.#showing = new AbortController();
    const { signal } = this.#showing;
    const listen = <Type extends Event>(target: EventTarget, type: string, listener: (event: Type) => void): void =>
      target.addEventListener(type, listener as EventListener, { capture: true, signal });
    const isOutside = (event: Event): boolean => !event.composedPath().includes(host);

    // Captured and stopped, so that a modal dialog around the picker stays open.
    listen<KeyboardEvent>(window, 'keydown', (event) => {
      if (event.key !== 'Escape' || event.isComposing) return;
      event.preventDefault();
      event.stopPropagation();
      this.#requestClose();
    });
    listen(phone, 'change', () => {
      this.#hide();
      this.#show();
    });

    this.isSheet = phone.matches;
    if (this.isSheet) {
      // A click on the backdrop has the dialog as its target.
      listen(dialog, 'click', (event) => event.target === dialog && this.#requestClose());
      listen(dialog, 'close', () => {
        // The system's back gesture, which cannot be refused.
        if (!dialog.open) this.#requestClose();
        if (!dialog.open && host.open) dialog.showModal();
      });
      dialog.showModal();
      return;
    }

    let pressedOutside = false;
    listen(window, 'pointerdown', (event) => {
      pressedOutside = isOutside(event);
    });
    // Not sooner: a press moves focus, and would take it from the trigger again.
    listen(window, 'pointerup', () => pressedOutside && this.#requestClose());
    listen<KeyboardEvent>(window, 'keyup', (event) => event.key === 'Tab' && isOutside(event) && this.#requestClose());
    // Scrolling does not leave its own shadow root, so each root above is listened to.
    for (let node: Node | undefined = host; node; node = (node as ShadowRoot).host) {
      node = node.getRootNode();
      listen(node, 'scroll', () => this.#place());
    }
    listen(window, 'resize', () => this.#place());
    dialog.showPopover();
    this.#place();
  }

  #hide(): void {
    const dialog = this.#dialog;
    this.#showing?.abort();
    this.#showing = undefined;
    dialog.close();
    if (dialog.matches(':popover-open')) dialog.hidePopover();
    dialog.style.cssText = '';
  }

  #place(): void {
    const dialog = this.#dialog;
    const trigger = (dialog.previousElementSibling as Element).getBoundingClientRect();
    const width = dialog.offsetWidth;
    const viewWidth = Math.min(innerWidth, document.documentElement.clientWidth || innerWidth);
    const below = innerHeight - trigger.bottom;
    this.#isAbove = below < ENOUGH_PX && trigger.top > below;
    // It grows towards the middle of the page, whichever way the text runs.
    const left = trigger.left + trigger.right > viewWidth ? trigger.right - width : trigger.left;
    const offset = Math.max(EDGE_PX, (this.#isAbove ? innerHeight - trigger.top : trigger.bottom) + GAP_PX);
    Object.assign(dialog.style, {
      left: `${Math.max(EDGE_PX, Math.min(left, viewWidth - width - EDGE_PX))}px`,
      top: this.#isAbove ? '' : `${offset}px`,
      bottom: this.#isAbove ? `${offset}px` : '',
      maxHeight: `${innerHeight - offset - EDGE_PX}px`,
    });
  }
}
