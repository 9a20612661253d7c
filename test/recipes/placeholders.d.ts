// What the manual's snippets take for granted: names of the reader's own, and elements that are in the page.
import type { createClient } from 'toolbay/client';
import type { registerWebHandler } from 'toolbay/page';

declare global {
  const gateway: string;
  const token: string;
  const getToken: () => Promise<string>;
  const client: ReturnType<typeof createClient>;
  const picker: HTMLElementTagNameMap['tools-popover'];
  const card: HTMLElementTagNameMap['tool-call'];
  const conversation: { id: string };
  const router: { push(route: unknown): void };
  const chrome: { tabs: { query(filter: object): Promise<object[]> } };
  var toolbay: { registerWebHandler: typeof registerWebHandler } | undefined;

  interface Document {
    querySelector<Tag extends keyof HTMLElementTagNameMap>(tag: Tag): HTMLElementTagNameMap[Tag];
  }
}
