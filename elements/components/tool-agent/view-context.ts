import type { Host } from '../../agent/host-types.js';
import type { Chat } from './chat.js';
import type { Chats } from './chats.js';
import type { AgentText } from './strings.js';

/** What the parts of `<tool-agent>` render from, and what they may ask of it. */
export interface ViewContext {
  host: Host;
  chats: Chats;
  /** The one that is shown. */
  chat: Chat;
  t: AgentText;
  /** Changes when `t` would give other words. */
  strings: unknown;
  /** With no request, sends the draft. */
  send(request?: string): void;
  resume(): void;
  /** Shows a line above the composer. */
  showNotice(text: string, undo?: () => void): void;
  /** Says something to a screen reader alone. */
  announce(text: string): void;
  /** Renders again, and then moves the focus if a selector is given. */
  update(focus?: string): void;
}
