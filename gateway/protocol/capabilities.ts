import type { JsonObject } from '../../core/json.js';
import { objectAt } from './messages.js';

/** Whether a client with these capabilities can answer a server's request. */
export function canAnswer(capabilities: JsonObject, method: string, params: JsonObject | undefined): boolean {
  switch (method) {
    case 'roots/list':
      return capabilities.roots !== undefined;
    case 'sampling/createMessage':
      return capabilities.sampling !== undefined && (!params?.tools || 'tools' in objectAt(capabilities, 'sampling'));
    case 'elicitation/create': {
      const modes = objectAt(capabilities, 'elicitation');
      if (params?.mode === 'url') return 'url' in modes;
      // A client that names no mode predates them, and does forms.
      return capabilities.elicitation !== undefined && ('form' in modes || !('url' in modes));
    }
    default:
      return false;
  }
}
