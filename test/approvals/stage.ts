import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as EarlierClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as EarlierTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished, vi } from 'vitest';
import { CURRENT } from '../support/servers/revisions.js';

export const KINDS = ['2025-11-25', CURRENT];
export const ASYNC = { prefer: 'respond-async' };

/** An official client. With `elicit` it has elicitation, in the given `modes`. */
export async function officialClient(url, kind, { token, name = 'Editor', elicit, modes = {} } = {}) {
  const info = { name, version: '1.0.0' };
  const capabilities = elicit ? { elicitation: modes } : {};
  const options = { requestInit: { headers: token ? { authorization: `Bearer ${token}` } : {} } };
  const isCurrent = kind === CURRENT;
  const client = isCurrent
    ? new Client(info, { capabilities, versionNegotiation: { mode: { pin: CURRENT } } })
    : new EarlierClient(info, { capabilities });
  if (elicit)
    client.setRequestHandler(isCurrent ? 'elicitation/create' : ElicitRequestSchema, ({ params }) => elicit(params));
  await client.connect(new (isCurrent ? StreamableHTTPClientTransport : EarlierTransport)(new URL(url), options));
  onTestFinished(() => client.close());
  return (name, args = {}, request = {}) => {
    const params = { name, arguments: args };
    return isCurrent ? client.callTool(params, request) : client.callTool(params, undefined, request);
  };
}

/** Resolves to the user's waiting calls, once there are that many. */
export function waiting(user, count = 1) {
  return vi.waitUntil(
    async () => {
      const { approvals } = (await user.get('/api/approvals')).body;
      return approvals.length === count && approvals;
    },
    { timeout: 20_000, interval: 10 },
  );
}

export const answer = (user, { id }, decision) => user.send('POST', `/api/approvals/${id}`, { decision });
export const setAsk = (user, change) => user.send('PATCH', '/api/ask', change);

export async function answerNext(user, decision) {
  const [approval] = await waiting(user);
  await answer(user, approval, decision);
  return approval;
}
