import { defineTopic } from '../../kernel/bus.js';

/** An owner's servers changed in the store, or one of them is to reconnect. */
export const SERVERS_CHANGED = defineTopic<{ owner: string; reconnect?: string }>('servers');
export const CREDENTIAL_CHANGED = defineTopic<{ user: string; server: string }>('credentialChanged');
