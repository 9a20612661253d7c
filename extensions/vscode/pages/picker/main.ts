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
  extension.ask('subscribe').catch((error) => handlers.error?.(error));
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
  listTools: () => extension.ask('listTools'),
  getGroup: (id) => extension.ask('getGroup', id),
  setGroup: (...args) => extension.ask('setGroup', args),
  setGroupTools: (...args) => extension.ask('setGroupTools', args),
  setMode: (mode) => extension.ask('setMode', mode),
};

const strings = { signedOutHelp: 'The gateway needs a token. Run “Toolbay: Set Gateway Token”.' };
Object.assign(document.querySelector('tools-panel') as Element, { store, strings });
