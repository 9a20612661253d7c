// What an MCP App may reach: the tools and resources of its own server, by the names that they have there.
import { parseGroupId } from '../../core/groups.js';
import type { JsonObject } from '../../core/json.js';
import { switchedOffMessage } from '../../core/refusals.js';
import type { GroupDetail, ToolDetail } from '../../core/wire.js';
import { AgentError } from './agent-error.js';
import type { HostTool } from './conversation.js';
import type { GatewayLink } from './mcp/gateway-link.js';
import type { RequestScope, Servers } from './servers.js';
import { isVisibleTo, listTools } from './tool-list.js';

interface AppServer {
  gateway: GatewayLink;
  group: string;
  server: string;
}

async function serverOf({ gateway }: Servers, app: HostTool, { signal }: RequestScope): Promise<AppServer> {
  if (gateway && app.server === 'gateway') {
    const { group } = await gateway.rest.json<ToolDetail>(`tools/${encodeURIComponent(app.definition.name)}`, {
      signal,
    });
    const id = parseGroupId(group);
    if (id?.source === 'mcp') return { gateway, group, server: id.key };
  }
  throw new AgentError('unsupported', `Only an MCP server's tool can have an app, and ${app.name} is not one.`);
}

/** The form of a URI that the gateway sends to this server, whichever other has a resource of that name. */
function qualify(server: string, uri: string): string {
  const start = `${uri.startsWith('ui://') ? 'ui://toolbay/' : 'toolbay:'}${encodeURIComponent(server)}/`;
  return uri.startsWith(start) ? uri : start + uri;
}

export async function findForApp(
  servers: Servers,
  app: HostTool,
  name: string,
  scope: RequestScope,
): Promise<HostTool> {
  const readGroup = ({ gateway, group }: AppServer): Promise<GroupDetail> =>
    gateway.rest.json(`groups/${encodeURIComponent(group)}`, { signal: scope.signal });
  const [tools, own] = await Promise.all([listTools(servers, scope), serverOf(servers, app, scope).then(readGroup)]);
  const wanted = own.tools.find(({ originalName }) => originalName === name);
  if (!wanted) throw new AgentError('not_found', `This app's server has no tool ${JSON.stringify(name)}.`);
  const tool = tools.find(({ server, definition }) => server === 'gateway' && definition.name === wanted.name);
  if (!tool) throw new AgentError('tool_disabled', switchedOffMessage(name, wanted));
  if (!isVisibleTo('app', tool)) throw new AgentError('forbidden', `The tool ${name} is not for apps.`);
  return tool;
}

export async function readForApp(
  servers: Servers,
  app: HostTool,
  uri: string,
  scope: RequestScope,
): Promise<{ contents: JsonObject[] }> {
  const { gateway, server } = await serverOf(servers, app, scope);
  const sent = qualify(server, uri);
  const result = await gateway.mcp.request('resources/read', { uri: sent }, { signal: scope.signal });
  const contents = (result.contents ?? []) as JsonObject[];
  return { ...result, contents: contents.map((part) => (part.uri === sent ? { ...part, uri } : part)) };
}
