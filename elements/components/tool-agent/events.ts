import type { Turn } from '../../agent/conversation.js';
import type { Host } from '../../agent/host-types.js';

/** `agent` is the id of a tab's agent. */
export type AgentSendEvent = CustomEvent<{ agent: string; request: string }>;
export type AgentTurnEvent = CustomEvent<{ agent: string; turn: Readonly<Turn> }>;
export type AgentHostEvent = CustomEvent<{ host: Host | undefined }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'agent-send': AgentSendEvent;
    'agent-turn': AgentTurnEvent;
    'agent-host': AgentHostEvent;
  }
}
