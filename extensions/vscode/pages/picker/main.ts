import 'toolbay/elements/tools-panel';
import type { EventHandlers } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { type Failure, toError } from '../../peer.js';
import { connectToExtension } from '../extension-peer.js';

let handlers: EventHandlers = {};
const extension = connectToExtension({
  event({ name, data }: { name: keyof EventHandlers; data: unknown }) {
    handlers[name]?.((name === 'error' ? toError(data as Failure) : data) as never);
  },
});

function subscribe(): void {
  extension.request('subscribe').catch((error) => handlers.error?.(error));
}

const store: ToolStore = {
  subscribe(given) {
    handlers = given;
    subscribe();
    return {
      retry: subscribe,
      close() {
        handlers = {};
      },
    };
  },
  listTools: () => extension.request('listTools'),
  getGroup: (id) => extension.request('getGroup', id),
  setGroup: (...args) => extension.request('setGroup', args),
  setGroupTools: (...args) => extension.request('setGroupTools', args),
  setMode: (mode) => extension.request('setMode', mode),
};

const strings = { signedOutHelp: 'The gateway needs a token. Run “Toolbay: Set Gateway Token”.' };
Object.assign(document.querySelector('tools-panel') as Element, { store, strings });
