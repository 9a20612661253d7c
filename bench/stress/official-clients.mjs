import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as EarlierClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as EarlierTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const capabilities = { elicitation: {} };
const ANSWER = () => ({ action: 'accept', content: {} });

/** Each resolves to `{ sdk, transport, callTool(params, options) }`. `options` are those of the SDK's transport. */
export const OFFICIAL_CLIENTS = {
  async 2025(url, options, name = 'stress') {
    const sdk = new EarlierClient({ name, version: '1.0.0' }, { capabilities });
    sdk.setRequestHandler(ElicitRequestSchema, ANSWER);
    const transport = new EarlierTransport(new URL(url), options);
    await sdk.connect(transport);
    return { sdk, transport, callTool: (params, more) => sdk.callTool(params, undefined, more) };
  },
  async 2026(url, options, name = 'stress') {
    const versionNegotiation = { mode: { pin: '2026-07-28' } };
    const sdk = new Client({ name, version: '1.0.0' }, { capabilities, versionNegotiation });
    sdk.setRequestHandler('elicitation/create', ANSWER);
    const transport = new StreamableHTTPClientTransport(new URL(url), options);
    await sdk.connect(transport);
    return { sdk, transport, callTool: (params, more) => sdk.callTool(params, more) };
  },
};
