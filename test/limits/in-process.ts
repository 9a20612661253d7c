import { onTestFinished, vi } from 'vitest';
import { normaliseOptions } from '../../gateway/config/normalise.js';
import { createGateway } from '../../gateway/index.js';
import { openStore } from '../../gateway/store/test-support/with-features.js';
import { signedIn } from '../api/rest.js';
import { temporaryFolder } from '../faults/unsteady.js';
import { SECRET } from '../support/gateway.js';

/** Nothing listens here, and nothing is sent here: see `standInForFetch`. */
export const ADDRESS = 'http://127.0.0.1';

/** For a scripted server, so that no other list is still on its way when the clock is moved. */
export const TOOLS_ONLY = { prompts: undefined, resources: undefined, logging: undefined };

/** Node's `fetch` has one timer for the whole process, which a stopped clock would take from later tests. */
export function standInForFetch(answer: (request: Request) => unknown): void {
  vi.stubGlobal(
    'fetch',
    (url, init) =>
      new Promise((resolve, reject) => {
        init?.signal?.addEventListener('abort', () => reject(init.signal.reason));
        Promise.resolve(answer(new Request(url, init))).then(resolve, reject);
      }),
  );
  onTestFinished(() => void vi.unstubAllGlobals());
}

/** A hosted gateway that `fetch` reaches with no socket, and a user of it. Both go when the test ends. */
export async function gatewayInProcess(options = {}) {
  const gateway = await createGateway({ auth: { secret: SECRET }, data: temporaryFolder(), log() {}, ...options });
  onTestFinished(gateway.close);
  standInForFetch((request) => gateway.app.fetch(request));
  const as = (user, claims = {}) => signedIn({ url: ADDRESS }, user, { expiresIn: '1y', ...claims });
  return { ...gateway, as, ada: await as('ada') };
}

/** What the parts of a gateway share, over a real store. It goes when the test ends. */
export async function newRuntime(options = {}) {
  const config = normaliseOptions({ local: true, data: temporaryFolder(), ...options });
  const store = await openStore(config);
  onTestFinished(() => store.close());
  return { config, store, bus: store.bus, instanceId: 'one', log() {}, inBackground() {} };
}

export const refusalIn = ({ status, text, body }) => (status >= 400 || body?.isError || body?.error ? text : undefined);

/** Holds up whoever calls `wait`, until it is opened. */
export function newGate() {
  const gate = { arrivals: 0, open: undefined, wait };
  const opened = new Promise((resolve) => {
    gate.open = resolve;
  });
  function wait() {
    gate.arrivals++;
    return opened;
  }
  return gate;
}
