import { type Methods, Peer } from '../peer.js';

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

/** A webview's end of the messages to and from the extension. */
export function connectToExtension(methods: Methods): Peer {
  const api = acquireVsCodeApi();
  // The editor gives its API out once, and the viewer's page may want it too.
  Object.assign(globalThis, { acquireVsCodeApi: () => api });
  const peer = new Peer((message) => api.postMessage(message), methods);
  addEventListener('message', ({ data }) => peer.receive(data));
  return peer;
}
