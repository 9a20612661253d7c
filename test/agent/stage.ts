import { afterAll, afterEach, expect } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { signToken } from '../../gateway/index.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { startModel } from '../support/model/scripted-model.js';

/** A real gateway with a scripted model, for a whole file. A request that the real API would refuse fails its test. */
export async function startStage({ llm = {}, ...options } = {}) {
  const model = await startModel();
  const gateway = await startGateway({
    auth: { secret: SECRET },
    llm: { ...model.config, ...llm },
    limits: { firstListWaitMs: 30_000 },
    ...options,
  });
  afterAll(() => gateway.close().then(model.close));
  afterEach(() => {
    model.requests.length = 0;
    expect(model.faults.splice(0)).toEqual([]);
  });
  return {
    model,
    gateway,
    /** The model answers a request with these, one for each step. A function gets what the script gets. */
    script(...replies) {
      model.script = (turn) =>
        typeof replies[turn.step] === 'function' ? replies[turn.step](turn) : replies[turn.step];
    },
    async signIn(scopes = ['read', 'switch', 'call', 'approve', 'publish'], claims = {}) {
      const address = {
        gateway: gateway.url,
        token: await signToken({ secret: SECRET, user: crypto.randomUUID(), scopes, ...claims }),
      };
      return { address, api: createClient(address) };
    },
  };
}

export const callsOf = (turn) => turn.steps.flatMap(({ calls }) => calls);
export const outcomesOf = (turn) => callsOf(turn).map(({ name, status }) => `${name} ${status}`);
export const answerOf = (turn) => turn.steps.at(-1)?.text;

export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
