import './no-eval.js';
import {
  type CallToolResult,
  InMemoryTransport,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Transport,
} from '@modelcontextprotocol/server';
import type { Tool } from '../../../core/create-tool.js';
import { toolChangedMessage } from '../../../core/refusals.js';
import { errorResult } from '../../../core/results.js';
import type { Progress } from '../../../core/wire.js';
import { differsFromApproved } from '../../page/tool-fingerprint.js';
import type { McpTool } from '../conversation.js';
import type { PageRegistry } from './page-registry.js';

/** In a call's `_meta`: the id of the user who is calling. */
export const USER_META = 'toolbay/user';
/** In a call's `_meta`: the fingerprint of the tool that the user approved. */
export const APPROVED_META = 'toolbay/approved';

const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
};

export function definitionOf({ name, title, description, inputSchema, annotations }: Tool): McpTool {
  return {
    name,
    ...(title && { title }),
    description,
    inputSchema,
    ...(annotations && { annotations: { ...annotations } }),
  };
}

function need<Item>(item: Item | undefined, what: string): Item {
  if (item === undefined) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The page has no ${what}.`);
  return item;
}

function serveTools(server: Server, registry: PageRegistry): void {
  server.setRequestHandler('tools/list', () => ({ tools: registry.tools.map(definitionOf) }) as ListToolsResult);
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const { progressToken, [USER_META]: user, [APPROVED_META]: approved } = params._meta ?? {};
    const progress = (update: Progress): void => {
      if (progressToken === undefined) return;
      mcpReq.notify({ method: 'notifications/progress', params: { ...update, progressToken } }).catch(() => {});
    };
    const tool = need(registry.findTool(params.name), `tool ${params.name}`);
    // The call may have been cancelled, or the tool replaced, while the request was on its way.
    mcpReq.signal.throwIfAborted();
    if (differsFromApproved(tool, approved)) return errorResult(toolChangedMessage(tool.name)) as CallToolResult;
    return (await tool.run(params.arguments ?? {}, {
      user: String(user),
      signal: mcpReq.signal,
      progress,
    })) as CallToolResult;
  });
}

function serveResources(server: Server, { resources, events }: PageRegistry): void {
  const subscribed = new Set<string>();
  server.setRequestHandler('resources/list', () => ({
    resources: [...resources.values()].map(({ uri, name, description, mimeType }) => ({
      uri,
      name,
      description,
      mimeType,
    })),
  }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
    const resource = need(resources.get(uri), `resource ${uri}`);
    const value = await resource.read();
    const isText = typeof value === 'string';
    const mimeType = resource.mimeType ?? (isText ? 'text/plain' : 'application/json');
    return { contents: [{ uri, mimeType, text: isText ? value : JSON.stringify(value ?? null) }] };
  });
  server.setRequestHandler('resources/subscribe', ({ params: { uri } }) => {
    subscribed.add(need(resources.get(uri), `resource ${uri}`).uri);
    return {};
  });
  server.setRequestHandler('resources/unsubscribe', ({ params: { uri } }) => {
    subscribed.delete(uri);
    return {};
  });
  events.on('resource', (uri) => subscribed.has(uri) && server.sendResourceUpdated({ uri }).catch(() => {}));
}

function servePrompts(server: Server, { prompts }: PageRegistry): void {
  server.setRequestHandler('prompts/list', () => ({
    prompts: [...prompts.values()].map(({ name, description, arguments: args }) => ({
      name,
      description,
      arguments: args,
    })),
  }));
  server.setRequestHandler('prompts/get', async ({ params: { name, arguments: args = {} } }) => {
    const prompt = need(prompts.get(name), `prompt ${name}`);
    const missing = prompt.arguments?.find((wanted) => wanted.required && !Object.hasOwn(args, wanted.name));
    if (missing)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The prompt ${name} needs "${missing.name}".`);
    return { messages: [{ role: 'user', content: { type: 'text', text: await prompt.get(args) } }] };
  });
}

/** Starts an MCP server for what the registry holds, and gives the client's end of its in-memory transport. */
export async function servePage(registry: PageRegistry): Promise<Transport> {
  const server = new Server({ name: 'This page', version: '1' }, { capabilities: CAPABILITIES });
  serveTools(server, registry);
  serveResources(server, registry);
  servePrompts(server, registry);
  // Sending fails only once the host has closed.
  registry.events.on('list', (list) =>
    server.notification({ method: `notifications/${list}/list_changed` }).catch(() => {}),
  );
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  await server.connect(serverEnd);
  return clientEnd;
}
