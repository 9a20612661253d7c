import type { Host } from '../../agent/host-types.js';
import type { Chat } from './chat.js';
import type { Chats } from './chats.js';
import type { AgentText } from './strings.js';

/** What the parts of `<tool-agent>` draw from, and what they may ask of it. */
export interface Scene {
  host: Host;
  chats: Chats;
  /** The one that is shown. */
  chat: Chat;
  t: AgentText;
  /** Changes when `t` would give other words. */
  wording: unknown;
  /** With no request, sends the draft. */
  send(request?: string): void;
  resume(): void;
  /** Shows a line above the composer. */
  tell(text: string, undo?: () => void): void;
  /** Says something to a screen reader alone. */
  announce(text: string): void;
  /** Draws again, and then moves the focus if a selector is given. */
  update(focus?: string): void;
}
