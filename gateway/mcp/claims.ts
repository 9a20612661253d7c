// What a request may be about that lives in one replica only.
import type { Context } from 'hono';
import type { Message } from '../protocol/messages.js';
import { SESSION_PARAMETER } from './legacy-clients.js';
import { PARKED_PREFIX } from './modern-call.js';

export type Claim =
  | { kind: 'parked call'; state: string }
  | { kind: 'call stream'; sessionId: string; lastEventId: string }
  | { kind: 'standing stream'; sessionId: string }
  /** Without an id, any of the user's tasks. */
  | { kind: 'task'; id?: string };

export function claimOfPost(c: Context, message: Message): Claim | undefined {
  const { method } = message;
  const params = message.method === undefined ? undefined : message.params;
  const sessionId = c.req.header('mcp-session-id');
  // The HTTP+SSE transport gets all of its answers on its stream.
  const oldId = sessionId === undefined ? c.req.query(SESSION_PARAMETER) : undefined;
  if (oldId !== undefined) return { kind: 'standing stream', sessionId: oldId };
  if (sessionId !== undefined && method === 'notifications/roots/list_changed')
    return { kind: 'standing stream', sessionId };
  const state = params?.requestState;
  if (typeof state === 'string' && state.startsWith(PARKED_PREFIX)) return { kind: 'parked call', state };
  if (!method?.startsWith('tasks/')) return undefined;
  return { kind: 'task', id: typeof params?.taskId === 'string' ? params.taskId : undefined };
}

export function claimOfGet(c: Context): Claim | undefined {
  const sessionId = c.req.header('mcp-session-id');
  const lastEventId = c.req.header('last-event-id');
  return sessionId && lastEventId ? { kind: 'call stream', sessionId, lastEventId } : undefined;
}
