import { z } from 'zod';

export const says = (text: string) => ({ content: [{ type: 'text' as const, text }] });
export const fromUser = (text: string) => ({
  messages: [{ role: 'user' as const, content: { type: 'text' as const, text } }],
});
export const nameForm = (message: string) => ({
  message,
  requestedSchema: { type: 'object' as const, properties: { name: { type: 'string' as const } } },
});
export const completeCity = (start: string) => ['paris', 'parma', 'rome'].filter((city) => city.startsWith(start));

/** Every tool takes one word, by which a test tells its own call from all others. */
export const WORD = { description: 'Uses one part of the protocol.', inputSchema: z.object({ word: z.string() }) };

/** What one workshop server remembers across its sessions. */
export class Workshop {
  readonly cancelled: string[] = [];
  /** Each has become a tool, a prompt and a resource. */
  readonly grown: string[] = [];

  constructor(readonly name: string) {}

  uri(path: string): string {
    return `workshop://${this.name}/${path}`;
  }

  /** Ends only when the call is cancelled, and notes that. */
  async waitForCancel(word: string, signal: AbortSignal) {
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
    this.cancelled.push(word);
    return says('Cancelled.');
  }
}
