// How long a call waits for its approval, and when a client is asked for it.
import { describe } from 'vitest';
import { builtin } from '../api/rest.js';
import { RawClient } from '../fidelity/raw-client.js';
import { paddedTo } from './both-sides.js';
import { ADDRESS, gatewayInProcess, refusalIn } from './in-process.js';
import { goToMillisecond, MINUTE, SECOND, tryInTime, until } from './stopped-clock.js';

async function userWhoAsksFirst() {
  const { ada } = await gatewayInProcess({ tools: [builtin('guarded')] });
  await ada.set({ guarded: true });
  await ada.send('PATCH', '/api/ask', { group: 'builtin:other', ask: true });
  return ada;
}

async function approveIn(n, { isPageOpen }) {
  const ada = await userWhoAsksFirst();
  if (isPageOpen) await ada.stream('/api/events?approvals=true');
  const call = ada.call('guarded');
  const waiting = async () => (await ada.get('/api/approvals')).body.approvals[0];
  await until(waiting);
  const { id } = await waiting();
  await goToMillisecond(n);
  await ada.send('POST', `/api/approvals/${id}`, { decision: 'once' });
  return refusalIn(await call);
}

describe('a call that asks first', () =>
  tryInTime([
    ['limits.approvalWaitMs', 5 * MINUTE, (n) => approveIn(n, { isPageOpen: true }), 'approval_'],
    ['limits.approvalUnseenMs', 45 * SECOND, (n) => approveIn(n, { isPageOpen: false }), 'approval_'],
    [
      "the arguments in a client's form",
      4000,
      async (n) => {
        const ada = await userWhoAsksFirst();
        const client = await RawClient.connect(`${ADDRESS}/mcp`, {
          token: ada.headers.authorization.slice(7),
          capabilities: { elicitation: { form: {}, url: {} } },
          answer: () => ({ result: { action: 'decline' } }),
        });
        await client.call(
          'guarded',
          paddedTo(n, (a) => ({ a })),
        );
        const { params } = client.heard.find(({ method }) => method === 'elicitation/create');
        return params.requestedSchema ? undefined : params.mode;
      },
      'url',
    ],
  ]));
