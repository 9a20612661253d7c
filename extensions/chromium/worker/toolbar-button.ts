import type { PageCall } from 'toolbay/page';
import type { ConnectionStatus } from '../status.js';

/** A quick call would otherwise pass unseen. */
const LINGER_MS = 2000;

/** The badge and tooltip of the extension's button: calls that wait, a tool in use, an error, or a site with tools to share. */
export class ToolbarButton {
  readonly #running = new Set<string>();
  #inUse?: string;
  #linger?: ReturnType<typeof setTimeout>;
  #error?: string;
  #offered = 0;
  #waiting = 0;

  showCall({ id, name, title, status }: PageCall): void {
    if (status === 'running') this.#running.add(id);
    else this.#running.delete(id);
    clearTimeout(this.#linger);
    if (this.#running.size === 0) this.#linger = setTimeout(() => this.#showUse(undefined), LINGER_MS);
    this.#showUse(title ?? name);
  }

  showConnection(link: ConnectionStatus | undefined): void {
    this.#error = link?.state === 'failed' ? link.message : undefined;
    if (!link) this.#offered = 0;
    if (link?.state !== 'connected') this.#waiting = 0;
    this.#draw();
  }

  showOffer(tools: number): void {
    this.#offered = tools;
    this.#draw();
  }

  showWaiting(calls: number): void {
    this.#waiting = calls;
    this.#draw();
  }

  #showUse(tool: string | undefined): void {
    this.#inUse = tool;
    this.#draw();
  }

  #badge(): { text: string; color: string; words?: string } {
    if (this.#waiting > 0) {
      const words = `${this.#waiting === 1 ? 'A call waits' : `${this.#waiting} calls wait`} for your approval.`;
      return { text: String(this.#waiting), color: '#9a5b00', words };
    }
    if (this.#inUse) return { text: '•••', color: '#2f5bd7', words: `In use: ${this.#inUse}` };
    if (this.#error) return { text: '!', color: '#b9252b', words: this.#error };
    if (this.#offered > 0) return { text: '+', color: '#565a62', words: 'This site has tools that you can share.' };
    return { text: '', color: '#565a62' };
  }

  #draw(): void {
    const { text, color, words } = this.#badge();
    void chrome.action.setBadgeText({ text });
    void chrome.action.setBadgeBackgroundColor({ color });
    void chrome.action.setTitle({ title: words ? `Toolbay\n${words}` : 'Toolbay' });
  }
}
