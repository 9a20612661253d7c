import { isJsonObject } from '../../core/json.js';
import { assignNames, siteToolName } from '../../core/names.js';
import { abortable } from './abortable.js';
import type { HostTool, McpTool, ServerName } from './conversation.js';
import { contextHeaders } from './mcp/gateway-link.js';
import type { RequestScope, Servers } from './servers.js';

const MAX_NAME_LENGTH = 64;

/** MCP Apps: a tool is visible to the model and to apps, unless it says otherwise. */
export function isVisibleTo(audience: 'model' | 'app', { definition }: HostTool): boolean {
  const ui = definition._meta?.ui;
  return !isJsonObject(ui) || !Array.isArray(ui.visibility) || ui.visibility.includes(audience);
}

function named(server: ServerName, definitions: readonly McpTool[], taken: ReadonlySet<string>): HostTool[] {
  const requests = definitions.map(({ name }) => ({ group: server, originalName: name, wanted: name }));
  const names = assignNames(requests, MAX_NAME_LENGTH, (name) => taken.has(name));
  return definitions.flatMap((definition, index) => (names[index] ? { name: names[index], server, definition } : []));
}

/** Every tool that is on now. The page's own come first, keep their names, and are left out of the gateway's list. */
export async function listTools(
  { registry, switches, page, gateway }: Servers,
  scope: RequestScope,
): Promise<HostTool[]> {
  const { contexts, signal } = scope;
  const [own, settings, remote] = await Promise.all([
    page.request('tools/list', {}, { signal }),
    registry.tools.length > 0 ? abortable(switches.read(contexts), signal) : undefined,
    gateway?.mcp.request('tools/list', {}, { signal, headers: contextHeaders(contexts) }),
  ]);
  const ownTools = own.tools as McpTool[];
  const enabled = ownTools.filter(({ name }) => {
    const tool = registry.findTool(name);
    return tool && settings?.stateOf(tool, contexts).enabled;
  });
  // A tool that is not listed as shared gets its usual name, in case the page began to share between the two answers.
  const shared = new Set(
    ownTools.map(({ name }) => settings?.listed.get(name)?.name ?? siteToolName(switches.origin, name)),
  );
  const others = ((remote?.tools ?? []) as McpTool[]).filter(({ name }) => !shared.has(name));
  return [...named('page', enabled, new Set()), ...named('gateway', others, new Set(ownTools.map(({ name }) => name)))];
}
